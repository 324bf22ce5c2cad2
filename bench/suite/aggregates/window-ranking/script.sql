SELECT row_number() OVER w, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w,
       cume_dist() OVER w, ntile(4) OVER w, lag(id) OVER w, lead(id) OVER w,
       lag(id, 2) OVER w, lead(id, 2) OVER w, lag(id, 3, 0) OVER w, lead(id, 3, 0) OVER w,
       first_value(id) OVER w, last_value(id) OVER w, nth_value(id, 2) OVER w, sum(id) OVER w
  FROM shopper
WINDOW w AS (PARTITION BY region ORDER BY referrer)
OFFSET 1000;
SELECT count(*)
  FROM (SELECT row_number() OVER (PARTITION BY shopper ORDER BY id) AS n FROM purchase) AS s
 WHERE n <= 2;
