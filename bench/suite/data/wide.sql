-- Tables whose rows differ in the work that it takes to find a column.

SELECT format('CREATE TABLE %s (%s)', name, string_agg(
              format('c%s %s', c, CASE c WHEN 1 THEN first ELSE rest END), ', ' ORDER BY c))
  FROM (VALUES ('fixed', 16, 'int NOT NULL', 'int NOT NULL'),
               ('text_first', 16, 'text NOT NULL', 'int NOT NULL'),
               ('sparse', 32, 'int', 'int'),
               ('wide', 200, 'int', 'text')) AS t (name, columns, first, rest),
       generate_series(1, columns) AS c
 GROUP BY name ORDER BY name \gexec

SELECT format('INSERT INTO %s SELECT %s FROM generate_series(1, %s) AS i',
              name, string_agg(format(value, c), ', ' ORDER BY c), rows)
  FROM (VALUES ('fixed', 16, 10000, 'i + %s'),
               ('text_first', 16, 10000, 'i + %s'),
               ('sparse', 32, 6000, 'nullif((i + %s) %% 3, 0)'),
               ('wide', 200, 800, 'i * %s %% 1000')) AS t (name, columns, rows, value),
       generate_series(1, columns) AS c
 GROUP BY name, rows ORDER BY name \gexec

CREATE TABLE altered AS SELECT c1, c2, c3, c4 FROM fixed WHERE c1 <= 5000;
ALTER TABLE altered DROP c2, ADD grade int NOT NULL DEFAULT 3, ADD remark text DEFAULT 'none';

VACUUM (FREEZE, ANALYZE) fixed, text_first, sparse, wide, altered;
