SELECT num_nulls(m && n, m && b, b && m, m @> n, m @> b, a @> m, m @> id, m <@ n, m <@ a, b <@ m,
                 id <@ n, m << n, m << b, b << m, m >> n, m >> b, b >> m, m &< n, m &< b, b &< m,
                 m &> n, m &> b, b &> m, m -|- n, m -|- b, b -|- m, m + n, m * n, m - n,
                 range_merge(m), lower(m), upper(m), isempty(m), lower_inc(m), upper_inc(m),
                 lower_inf(m), upper_inf(m), multirange(a), int4multirange(a, b)) AS nulls
  FROM span
 ORDER BY 1 LIMIT 1;
SELECT range_agg(m), range_intersect_agg(n), count(r) FROM span, unnest(m) AS r;
