SELECT count(*) FILTER (WHERE (p.shopper, p.id) > (450, 100)),
       count(*) FILTER (WHERE p IS NOT NULL),
       count(*) FILTER (WHERE o IS NULL OR o = ROW('paid', 10)::offer),
       count(*) FILTER (WHERE o < ROW('sent', 50)::offer OR o *= ROW('sent', 60)::offer),
       sum((o).discount),
       count(ARRAY[p.id % 100, 5]::percent[]),
       count(o::text::offer),
       count(DISTINCT o)
  FROM purchase p,
       LATERAL (SELECT ROW(p.status, p.id % 101)::offer AS o OFFSET 0) AS s
 WHERE p.id <= 800;
