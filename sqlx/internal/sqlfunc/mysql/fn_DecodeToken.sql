-- The text of a Token: its name, or its raw form if it has no name.
CREATE FUNCTION fn_DecodeToken(id decimal(65))
RETURNS varchar(12) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin
DETERMINISTIC NO SQL SQL SECURITY INVOKER COMMENT 'idmint'
BEGIN
  -- Latin-1 has one byte for each symbol. After Z come three umlauts and sharp s.
  DECLARE capitals binary(32) DEFAULT CONCAT(_binary'_ABCDEFGHIJKLMNOPQRSTUVWXYZ', x'C4D6DCDF', _binary'.');
  DECLARE smalls binary(32) DEFAULT CONCAT(_binary'_abcdefghijklmnopqrstuvwxyz', x'E4F6FCDF', _binary'.');
  DECLARE raw_form, name varbinary(12) DEFAULT x'';
  DECLARE has_name, capital boolean DEFAULT TRUE;
  DECLARE symbol int;

  IF id IS NULL OR id < 0 OR id >= 1 << 60 THEN
    RETURN NULL;
  END IF;
  WHILE id > 0 DO
    SET symbol = id & 31, id = id >> 5;
    SET raw_form = CONCAT(raw_form, SUBSTRING(capitals, symbol + 1, 1));
    IF capital THEN
      SET has_name = has_name AND symbol BETWEEN 1 AND 29;
      SET name = CONCAT(name, SUBSTRING(capitals, symbol + 1, 1));
    ELSEIF symbol <> 0 THEN
      SET name = CONCAT(name, SUBSTRING(smalls, symbol + 1, 1));
    END IF;
    SET capital = (symbol = 0);
  END WHILE;
  RETURN CONVERT(IF(has_name, name, raw_form) USING latin1);
END
