RESET enable_hashagg;
SELECT line, quantity, GROUPING(line, quantity), sum(cents)
  FROM item WHERE purchase <= 1200
 GROUP BY CUBE (line, quantity);
SET enable_hashagg = off;
SELECT line, quantity, product % 4, count(*)
  FROM item WHERE purchase <= 600
 GROUP BY DISTINCT GROUPING SETS (ROLLUP (line, quantity), (product % 4), ());
