SELECT num_nulls(a && b, a @> b, a <@ b, a @> id, id <@ b, a << b, a >> b, a &< b, a &> b, a -|- b,
                 a + b, a * b, a - b, range_merge(a, b), lower(a), upper(a), isempty(a),
                 lower_inc(a), upper_inc(a), lower_inf(a), upper_inf(a),
                 int8range(id, id + 5, '(]'), numrange(id, NULL),
                 daterange(date '2020-01-01', date '2020-01-01' + id, '[]')) AS nulls
  FROM span
 ORDER BY 1 LIMIT 1;
SELECT range_agg(a), range_intersect_agg(b) FROM span;
