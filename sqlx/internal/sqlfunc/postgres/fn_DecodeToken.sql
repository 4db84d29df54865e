-- The text of a Token: its name, or its raw form if it has no name.
CREATE OR REPLACE FUNCTION fn_DecodeToken(id bigint) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $function$
DECLARE
  -- Latin-1 has one byte for each symbol. After Z come three umlauts and sharp s.
  capitals CONSTANT bytea := E'_ABCDEFGHIJKLMNOPQRSTUVWXYZ\\304\\326\\334\\337.';
  smalls   CONSTANT bytea := E'_abcdefghijklmnopqrstuvwxyz\\344\\366\\374\\337.';
  raw      bytea := '';
  name     bytea := '';
  has_name boolean := true;
  capital  boolean := true;
  symbol   integer;
BEGIN
  IF id >> 60 <> 0 THEN
    RETURN NULL;
  END IF;
  WHILE id > 0 LOOP
    symbol := id & 31;
    raw := raw || substr(capitals, symbol + 1, 1);
    IF capital THEN
      has_name := has_name AND symbol BETWEEN 1 AND 29;
      name := name || substr(capitals, symbol + 1, 1);
    ELSIF symbol <> 0 THEN
      name := name || substr(smalls, symbol + 1, 1);
    END IF;
    capital := symbol = 0;
    id := id >> 5;
  END LOOP;
  RETURN convert_from(convert(CASE WHEN has_name THEN name ELSE raw END, 'LATIN1', 'UTF8'), 'UTF8');
END
$function$
