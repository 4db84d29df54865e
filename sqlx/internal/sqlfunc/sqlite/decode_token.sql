(WITH RECURSIVE step(rest, capital, has_name, name, raw) AS (
  SELECT {column}, 1, 1, '', ''
  WHERE typeof({column}) = 'integer' AND {column} >> 60 = 0
  UNION ALL
  SELECT rest >> 5, rest & 31 = 0,
    has_name AND (NOT capital OR rest & 31 BETWEEN 1 AND 29),
    name || CASE WHEN rest & 31 = 0 THEN ''
      WHEN capital THEN substr('ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÜß.', rest & 31, 1)
      ELSE substr('abcdefghijklmnopqrstuvwxyzäöüß.', rest & 31, 1) END,
    raw || substr('_ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÜß.', (rest & 31) + 1, 1)
  FROM step WHERE rest > 0)
SELECT CASE WHEN has_name THEN name ELSE raw END FROM step WHERE rest = 0)
