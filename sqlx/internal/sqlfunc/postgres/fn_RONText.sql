-- The text of a RONUUID, or NULL for a UUID of another variant.
CREATE OR REPLACE FUNCTION fn_RONText(id uuid) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $function$
DECLARE
  digits  CONSTANT text := '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz~';
  bits    CONSTANT bit(128) := ('x' || encode(uuid_send(id), 'hex'))::bit(128);
  variety CONSTANT integer := substring(bits, 1, 4)::integer;
  version CONSTANT integer := substring(bits, 65, 4)::integer;
  value   text := '';
  origin  text := '';
BEGIN
  IF version > 3 THEN
    RETURN NULL;
  END IF;
  FOR place IN 0..9 LOOP
    value := value || substr(digits, substring(bits, 5 + 6 * place, 6)::integer + 1, 1);
    origin := origin || substr(digits, substring(bits, 69 + 6 * place, 6)::integer + 1, 1);
  END LOOP;
  value := left(value, 1) || rtrim(substr(value, 2), '0');
  origin := substr('$%+-', version + 1, 1) || left(origin, 1) || rtrim(substr(origin, 2), '0');
  RETURN CASE WHEN variety = 0 THEN '' ELSE substr(digits, variety + 1, 1) || '/' END
    || value
    || CASE WHEN origin = '$0' THEN '' ELSE origin END;
END
$function$
