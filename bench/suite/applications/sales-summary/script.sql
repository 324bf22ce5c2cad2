SELECT route, sent > promised AS late, count(*), sum(units), sum(gross * (1 - rebate)), avg(rebate)
  FROM sales WHERE sent < date '2023-01-01' - interval '60 days'
 GROUP BY 1, 2 ORDER BY 1, 2;
SELECT sum(gross * rebate) FROM sales
 WHERE sent >= '2021-01-01' AND sent < '2022-01-01' AND rebate > 0.05 AND units < 10;
