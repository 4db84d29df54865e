-- The name of an ExtendedToken, or NULL if no name encodes to the integer.
CREATE OR REPLACE FUNCTION fn_DecodeExtendedToken(id bigint) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $function$
DECLARE
  -- Latin-1 has one byte for each symbol. After Z come three umlauts and sharp s.
  capitals CONSTANT bytea := E'ABCDEFGHIJKLMNOPQRSTUVWXYZ\\304\\326\\334\\337';
  smalls   CONSTANT bytea := E'abcdefghijklmnopqrstuvwxyz\\344\\366\\374\\337';
  -- 047 is an apostrophe, and 134 a backslash.
  escapes  CONSTANT bytea := E'+8,.3?641()7-&09@:5\\047\\134/=*!2][%^#';
  name     bytea := '';
  capital  boolean := true;
  in_run   boolean := false;
  escaped  boolean := false;
  gaps     integer := 0; -- since the last character
  symbol   integer;
BEGIN
  IF id >> 60 <> 0 THEN
    RETURN NULL;
  END IF;
  WHILE id > 0 LOOP
    symbol := id & 31;
    id := id >> 5;
    IF symbol = 0 THEN
      gaps := gaps + 1;
    ELSIF gaps = 0 AND (escaped OR in_run) THEN -- a digit or a mark
      name := name || substr(escapes, symbol, 1);
      in_run := in_run OR substr(escapes, symbol, 1) BETWEEN '0' AND '9';
      capital := true;
      escaped := false;
    ELSIF gaps = 0 AND symbol = 31 THEN
      escaped := true;
    ELSE -- a letter: one gap closes a run, and one more changes the case
      gaps := gaps - in_run::integer;
      capital := capital <> (gaps = 1);
      IF escaped OR gaps > 1 OR symbol = 31 OR (symbol = 30 AND capital) THEN
        RETURN NULL;
      END IF;
      name := name || substr(CASE WHEN capital THEN capitals ELSE smalls END, symbol, 1);
      capital := false;
      in_run := false;
      gaps := 0;
    END IF;
  END LOOP;
  IF escaped THEN
    RETURN NULL;
  END IF;
  RETURN convert_from(convert(name, 'LATIN1', 'UTF8'), 'UTF8');
END
$function$
