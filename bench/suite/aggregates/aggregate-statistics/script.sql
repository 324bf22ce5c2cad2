SELECT avg(s), sum(s), stddev(s), min(s), max(s), bit_and(s), bit_or(s), bit_xor(s),
       var_pop(i), var_samp(i), stddev_pop(i), bit_and(i), bit_or(i), bit_xor(i),
       avg(b), variance(b), bit_and(b), bit_or(b), bit_xor(b),
       avg(n), var_pop(n), var_samp(n), stddev_pop(n), stddev_samp(n), min(n), max(n),
       sum(r), avg(r), min(r), max(r),
       sum(d), avg(d), var_pop(d), var_samp(d), stddev_pop(d), stddev_samp(d), min(d), max(d),
       corr(d, r), covar_pop(d, r), covar_samp(d, r), regr_slope(d, r), regr_intercept(d, r),
       regr_r2(d, r), regr_avgx(d, r), regr_avgy(d, r), regr_sxx(d, r), regr_syy(d, r),
       regr_sxy(d, r), bool_and(s > 0), bool_or(s > 900)
  FROM (SELECT shopper::int2, id, id::int8, total, shopper::float4, total::float8
          FROM purchase WHERE id <= 2000 OFFSET 0) AS p (s, i, b, n, r, d);
