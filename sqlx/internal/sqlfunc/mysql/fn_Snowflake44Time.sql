-- The millisecond in which a Snowflake44 was made, in UTC.
CREATE FUNCTION fn_Snowflake44Time(id decimal(65))
RETURNS datetime(3)
DETERMINISTIC NO SQL SQL SECURITY INVOKER COMMENT 'idmint'
BEGIN
  IF id < 0 OR id >= 1 << 63 THEN
    RETURN NULL;
  END IF;
  RETURN TIMESTAMP '1900-01-01 00:00:00' + INTERVAL ((id >> 19) * 1000) MICROSECOND;
END
