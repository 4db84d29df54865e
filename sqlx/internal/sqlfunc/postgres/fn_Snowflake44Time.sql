-- The millisecond in which a Snowflake44 was made.
CREATE OR REPLACE FUNCTION fn_Snowflake44Time(id bigint) RETURNS timestamptz
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $function$
  -- The interval has no days, so daylight saving cannot move the sum.
  SELECT timestamptz '1900-01-01 00:00:00+00' + (id >> 19) * interval '1 millisecond'
  WHERE id >= 0
$function$
