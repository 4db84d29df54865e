-- The text of a Suid.
CREATE OR REPLACE FUNCTION fn_SuidText(id bigint) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $function$
DECLARE
  digits CONSTANT text := '0123456789acdefghijkmnprstuvwxyz';
  result text := '';
BEGIN
  IF id >> 53 <> 0 THEN
    RETURN NULL;
  END IF;
  IF id >> 10 > 0 AND id & 1023 < 4 THEN -- a block suid: one symbol replaces the last two digits
    result := substr('bloq', (id & 3)::integer + 1, 1);
    id := id >> 10;
  END IF;
  LOOP
    result := substr(digits, (id & 31)::integer + 1, 1) || result;
    id := id >> 5;
    EXIT WHEN id = 0;
  END LOOP;
  RETURN result;
END
$function$
