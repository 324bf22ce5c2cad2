SELECT urgency, count(*) FROM invoices
 WHERE issued BETWEEN '2021-01-01' AND '2021-06-30'
   AND EXISTS (SELECT FROM sales WHERE invoice = invoices.id AND sent > promised)
 GROUP BY urgency ORDER BY urgency;
SELECT sum(gross) FROM sales JOIN products ON products.id = product
 WHERE size <= 2 AND units < (SELECT avg(units) / 2 FROM sales AS s WHERE s.product = products.id);
SELECT bought, count(*) FROM (
    SELECT count(invoices.id) AS bought
      FROM shops LEFT JOIN invoices ON shop = shops.id AND urgency > 1 GROUP BY shops.id) AS each_shop
 GROUP BY bought ORDER BY 2 DESC, 1;
SELECT trade, sum(credit) FROM shops
 WHERE credit > (SELECT avg(credit) FROM shops)
   AND NOT EXISTS (SELECT FROM invoices WHERE shop = shops.id)
 GROUP BY trade ORDER BY trade;
