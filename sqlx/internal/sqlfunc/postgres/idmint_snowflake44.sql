(counter regclass, count_bits integer) RETURNS bigint LANGUAGE plpgsql AS $function$
-- An ID of the node that all leases share. A position of the counter is a Unix
-- millisecond followed by a count. Leases move it under the same lock.
DECLARE
  per_milli CONSTANT bigint := 1 << count_bits;
  earliest  CONSTANT bigint := floor(date_part('epoch', clock_timestamp()) * 1000)::bigint * per_milli;
  taken     bigint;
BEGIN
  BEGIN
    -- An assignment is several times as fast as PERFORM.
    taken := CASE WHEN pg_advisory_xact_lock(x'69646d74'::integer, counter::oid::integer) IS NOT NULL THEN nextval(counter) END;
    IF taken < earliest THEN
      -- Starting at zero would put a quiet table's rows all in one "id mod n" partition.
      taken := setval(counter, earliest + floor(random() * per_milli / 2)::bigint);
    END IF;
    RAISE SQLSTATE 'IDMNT'; -- releases the lock before the transaction ends
  EXCEPTION WHEN SQLSTATE 'IDMNT' THEN
  END;
  IF taken & (per_milli - 1) = 0 AND taken > earliest + 1000 * per_milli THEN
    PERFORM pg_sleep(0.001); -- a burst may run one second ahead
  END IF;
  RETURN ((taken >> count_bits) + 2208988800000) << 19 | (524288 - per_milli) | (taken & (per_milli - 1));
END
$function$
