-- The text of a Suid.
CREATE FUNCTION fn_SuidText(id decimal(65))
RETURNS varchar(11) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin
DETERMINISTIC NO SQL SQL SECURITY INVOKER COMMENT 'idmint'
BEGIN
  DECLARE digits binary(32) DEFAULT _binary'0123456789acdefghijkmnprstuvwxyz';
  DECLARE result varbinary(11) DEFAULT x'';

  IF id IS NULL OR id < 0 OR id >= 1 << 53 THEN
    RETURN NULL;
  END IF;
  IF id >> 10 > 0 AND id & 1023 < 4 THEN -- a block suid: one symbol replaces the last two digits
    SET result = SUBSTRING(_binary'bloq', (id & 3) + 1, 1), id = id >> 10;
  END IF;
  REPEAT
    SET result = CONCAT(SUBSTRING(digits, (id & 31) + 1, 1), result), id = id >> 5;
  UNTIL id = 0 END REPEAT;
  RETURN result;
END
