SELECT status,
       percentile_cont(0.5) WITHIN GROUP (ORDER BY shopper),
       percentile_cont('{0.1, 0.9}'::float8[]) WITHIN GROUP (ORDER BY shopper),
       percentile_disc(0.5) WITHIN GROUP (ORDER BY day),
       percentile_disc('{0.1, 0.9}'::float8[]) WITHIN GROUP (ORDER BY day),
       percentile_cont(0.5) WITHIN GROUP (ORDER BY id * interval '1 s'),
       mode() WITHIN GROUP (ORDER BY shopper % 10),
       rank(400) WITHIN GROUP (ORDER BY shopper),
       dense_rank(400) WITHIN GROUP (ORDER BY shopper),
       percent_rank(400) WITHIN GROUP (ORDER BY shopper),
       cume_dist(400) WITHIN GROUP (ORDER BY shopper),
       count(DISTINCT shopper),
       length(string_agg(DISTINCT note, ',')),
       cardinality(array_agg(id ORDER BY total DESC))
  FROM purchase WHERE id <= 1000
 GROUP BY status;
SELECT length(string_agg(DISTINCT status, ',')), regr_count(DISTINCT shopper, id)
  FROM purchase WHERE id <= 300;
