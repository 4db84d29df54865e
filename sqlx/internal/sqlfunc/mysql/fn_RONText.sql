-- The text of a RONUUID in dashed hex, or NULL for a UUID of another variant.
CREATE FUNCTION fn_RONText(id longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin)
RETURNS varchar(23) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin
DETERMINISTIC NO SQL SQL SECURITY INVOKER COMMENT 'idmint'
BEGIN
  DECLARE digits binary(64) DEFAULT _binary'0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz~';
  DECLARE nibbles binary(32);
  DECLARE high, low bigint unsigned;
  DECLARE value_text, origin_text varbinary(12) DEFAULT x'';
  DECLARE shift int DEFAULT 0;

  IF id IS NULL OR LENGTH(id) <> 36
    OR id NOT REGEXP _utf8mb4'[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){2}-[0-3][0-9a-fA-F]{3}-[0-9a-fA-F]{12}' THEN
    RETURN NULL;
  END IF;
  SET nibbles = REPLACE(CAST(id AS binary), _binary'-', x'');
  SET high = CONV(LEFT(nibbles, 16), 16, 10), low = CONV(RIGHT(nibbles, 16), 16, 10);

  -- Write each word from its last digit that is not zero back to its first.
  WHILE shift <= 54 DO
    IF shift = 54 OR LENGTH(value_text) > 0 OR (high >> shift) & 63 > 0 THEN
      SET value_text = CONCAT(SUBSTRING(digits, ((high >> shift) & 63) + 1, 1), value_text);
    END IF;
    IF shift = 54 OR LENGTH(origin_text) > 0 OR (low >> shift) & 63 > 0 THEN
      SET origin_text = CONCAT(SUBSTRING(digits, ((low >> shift) & 63) + 1, 1), origin_text);
    END IF;
    SET shift = shift + 6;
  END WHILE;

  IF high >> 60 > 0 THEN -- the variety
    SET value_text = CONCAT(SUBSTRING(digits, (high >> 60) + 1, 1), _binary'/', value_text);
  END IF;
  RETURN IF(low = 0, value_text, CONCAT(value_text, SUBSTRING(_binary'$%+-', (low >> 60) + 1, 1), origin_text));
END
