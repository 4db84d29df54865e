-- The integer of a Token's text.
CREATE OR REPLACE FUNCTION fn_EncodeToken(token text) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $function$
DECLARE
  -- Digits stand in for the letters outside ASCII, which not every encoding has:
  -- 1 to 3 for the capital umlauts, 4 for sharp s, and 5 to 7 for the small umlauts.
  stand_ins CONSTANT text[] := ARRAY[
    ['1', E'\\303\\204'], ['1', E'A\\314\\210'], ['5', E'\\303\\244'], ['5', E'a\\314\\210'],
    ['2', E'\\303\\226'], ['2', E'O\\314\\210'], ['6', E'\\303\\266'], ['6', E'o\\314\\210'],
    ['3', E'\\303\\234'], ['3', E'U\\314\\210'], ['7', E'\\303\\274'], ['7', E'u\\314\\210'],
    ['4', E'\\303\\237']];
  pair  text[] COLLATE "C";
  spelt text COLLATE "C" := token;
  raw   text COLLATE "C";
  id    bigint := 0;
BEGIN
  IF octet_length(spelt) > 64 OR spelt ~ '[0-9]' THEN
    RETURN NULL;
  END IF;
  spelt := encode(convert_to(spelt, 'UTF8'), 'escape');
  FOREACH pair SLICE 1 IN ARRAY stand_ins LOOP
    spelt := replace(spelt, pair[2], pair[1]);
  END LOOP;

  IF spelt ~ '^([A-Z1-3][A-Za-z1-7.]*)?$' THEN -- a name
    raw := substr(regexp_replace(spelt, '[A-Z1-3]', E'_\\&', 'g'), 2);
    raw := translate(raw, 'abcdefghijklmnopqrstuvwxyz567', 'ABCDEFGHIJKLMNOPQRSTUVWXYZ123');
  ELSIF spelt ~ '^[A-Z1-4._]*[A-Z1-4.]$' AND spelt ~ '(^|_)[4._]' THEN -- a raw form that has no name
    raw := spelt;
  END IF;
  IF raw IS NULL OR length(raw) > 12 THEN
    RETURN NULL;
  END IF;
  FOR place IN REVERSE length(raw)..1 LOOP
    id := id * 32 + strpos('ABCDEFGHIJKLMNOPQRSTUVWXYZ1234.', substr(raw, place, 1));
  END LOOP;
  RETURN id;
END
$function$
