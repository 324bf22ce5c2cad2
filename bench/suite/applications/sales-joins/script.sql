SELECT invoice, issued, sum(gross * (1 - rebate)) AS net
  FROM sales JOIN invoices ON invoices.id = invoice JOIN shops ON shops.id = shop
 WHERE trade = 'toys' AND issued < '2022-01-01' AND sent >= '2021-10-01'
 GROUP BY invoice, issued ORDER BY net DESC, invoice LIMIT 10;
SELECT origin.zone, extract(year FROM issued) AS year, sum(gross - units * cost) AS margin
  FROM sales
  JOIN products ON products.id = product
  JOIN invoices ON invoices.id = invoice
  JOIN shops ON shops.id = shop
  JOIN makers ON makers.id = maker
  JOIN countries AS origin ON origin.id = makers.country
 WHERE finish LIKE '%oak' AND shops.country <> makers.country
 GROUP BY 1, 2 ORDER BY 1, 2 DESC;
