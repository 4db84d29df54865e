(counter regclass, count_bits integer) RETURNS bigint LANGUAGE plpgsql AS $function$
-- An ID of the node that all leases share. A position of the counter is a Unix
-- millisecond followed by a count. Leases move it under the same lock.
DECLARE
  earliest CONSTANT bigint := floor(date_part('epoch', clock_timestamp()) * 1000)::bigint << count_bits;
  taken    bigint;
BEGIN
  -- An assignment is faster than PERFORM.
  taken := CASE WHEN pg_advisory_xact_lock(x'69646d74'::integer, counter::oid::integer) IS NOT NULL THEN nextval(counter) END;
  IF taken < earliest THEN
    -- Starting at zero would put a quiet table's rows all in one "id mod n" partition.
    taken := setval(counter, earliest + floor(random() * (1 << count_bits) / 2)::bigint);
  END IF;
  -- The exception releases the lock before the transaction ends. A session's lock is
  -- faster, but would stay held if a statement were cancelled at the wrong moment.
  RAISE SQLSTATE 'IDMNT';
EXCEPTION WHEN SQLSTATE 'IDMNT' THEN
  IF (taken - earliest) >> count_bits > 1000 AND taken % (1 << count_bits) = 0 THEN
    PERFORM pg_sleep(0.001); -- a burst may run one second ahead
  END IF;
  RETURN ((taken >> count_bits) + 2208988800000) << 19 | (524288 - (1 << count_bits)) | taken % (1 << count_bits);
END
$function$
