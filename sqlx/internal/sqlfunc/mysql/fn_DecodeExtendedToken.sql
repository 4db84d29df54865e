-- The name of an ExtendedToken, or NULL if no name encodes to the integer.
CREATE FUNCTION fn_DecodeExtendedToken(id decimal(65))
RETURNS varchar(12) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin
DETERMINISTIC NO SQL SQL SECURITY INVOKER COMMENT 'idmint'
BEGIN
  -- Latin-1 has one byte for each symbol. After Z come three umlauts and sharp s.
  DECLARE capitals binary(30) DEFAULT CONCAT(_binary'ABCDEFGHIJKLMNOPQRSTUVWXYZ', x'C4D6DCDF');
  DECLARE smalls binary(30) DEFAULT CONCAT(_binary'abcdefghijklmnopqrstuvwxyz', x'E4F6FCDF');
  -- 27 is an apostrophe, and 5C a backslash.
  DECLARE escapes binary(31) DEFAULT CONCAT(_binary'+8,.3?641()7-&09@:5', x'275C', _binary'/=*!2][%^#');
  DECLARE name varbinary(12) DEFAULT x'';
  DECLARE capital boolean DEFAULT TRUE;
  DECLARE in_run, after_escape boolean DEFAULT FALSE;
  DECLARE gaps int DEFAULT 0; -- since the last character
  DECLARE symbol int;

  IF id IS NULL OR id < 0 OR id >= 1 << 60 THEN
    RETURN NULL;
  END IF;
  WHILE id > 0 DO
    SET symbol = id & 31, id = id >> 5;
    IF symbol = 0 THEN
      SET gaps = gaps + 1;
    ELSEIF gaps = 0 AND (after_escape OR in_run) THEN -- a digit or a mark
      SET name = CONCAT(name, SUBSTRING(escapes, symbol, 1));
      SET in_run = in_run OR RIGHT(name, 1) BETWEEN _binary'0' AND _binary'9';
      SET capital = TRUE, after_escape = FALSE;
    ELSEIF gaps = 0 AND symbol = 31 THEN
      SET after_escape = TRUE;
    ELSE -- a letter: one gap closes a run, and one more changes the case
      SET gaps = gaps - in_run;
      SET capital = capital XOR (gaps = 1);
      IF after_escape OR gaps > 1 OR symbol = 31 OR (symbol = 30 AND capital) THEN
        RETURN NULL;
      END IF;
      SET name = CONCAT(name, SUBSTRING(IF(capital, capitals, smalls), symbol, 1));
      SET capital = FALSE, in_run = FALSE, gaps = 0;
    END IF;
  END WHILE;
  RETURN IF(after_escape, NULL, CONVERT(name USING latin1));
END
