-- The integer of a Token's text.
CREATE FUNCTION fn_EncodeToken(token longtext CHARACTER SET utf8mb4)
RETURNS bigint
DETERMINISTIC NO SQL SQL SECURITY INVOKER COMMENT 'idmint'
BEGIN
  -- Latin-1 has one byte for each symbol. After Z come three umlauts and sharp s.
  DECLARE capitals binary(32) DEFAULT CONCAT(_binary'_ABCDEFGHIJKLMNOPQRSTUVWXYZ', x'C4D6DCDF', _binary'.');
  DECLARE smalls binary(32) DEFAULT CONCAT(_binary'_abcdefghijklmnopqrstuvwxyz', x'E4F6FCDF', _binary'.');
  DECLARE rest varbinary(64);
  DECLARE letter binary(1);
  DECLARE symbol, size, name_places, raw_places int DEFAULT 0;
  DECLARE as_name, as_raw bigint DEFAULT 0;
  DECLARE is_name, is_raw, raw_has_name, want_capital, capital boolean DEFAULT TRUE;

  IF token IS NULL OR LENGTH(token) > 64 THEN
    RETURN NULL;
  END IF;
  SET rest = token;
  WHILE LENGTH(rest) > 0 DO
    -- Read a character of UTF-8 as Latin-1. A vowel and U+0308 are an umlaut.
    IF SUBSTRING(rest, 2, 2) = x'CC88' THEN
      SET letter = SUBSTRING(x'C4D6DCE4F6FC', LOCATE(LEFT(rest, 1), _binary'AOUaou'), 1), size = 3;
    ELSEIF ASCII(rest) = 195 THEN
      SET letter = CHAR(ASCII(SUBSTRING(rest, 2)) + 64), size = 2;
    ELSEIF ASCII(rest) < 128 THEN
      SET letter = LEFT(rest, 1), size = 1;
    ELSE
      RETURN NULL;
    END IF;
    SET rest = SUBSTRING(rest, size + 1);
    SET symbol = GREATEST(LOCATE(letter, capitals), LOCATE(letter, smalls)) - 1;
    IF symbol < 0 OR raw_places = 12 THEN
      RETURN NULL;
    END IF;

    -- Pack it both as a name and as a raw form, until the text shows which it is.
    SET capital = (LOCATE(letter, smalls) = 0);
    SET is_name = is_name AND symbol <> 0 AND (capital OR raw_places > 0),
        is_raw = is_raw AND LOCATE(letter, capitals) > 0,
        raw_has_name = raw_has_name AND (capital OR (NOT want_capital)),
        want_capital = (symbol = 0);
    IF capital AND name_places > 0 THEN
      SET name_places = name_places + 1;
    END IF;
    IF name_places < 12 THEN
      SET as_name = as_name | (symbol << (5 * name_places));
    END IF;
    SET as_raw = as_raw | (symbol << (5 * raw_places));
    SET name_places = name_places + 1, raw_places = raw_places + 1;
  END WHILE;

  RETURN CASE
    WHEN is_name AND name_places <= 12 THEN as_name
    WHEN is_raw AND (NOT raw_has_name) AND symbol <> 0 THEN as_raw
  END;
END
