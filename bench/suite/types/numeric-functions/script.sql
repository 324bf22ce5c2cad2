SELECT sqrt(n), ln(n), log(2, n), exp(n / 5000), n ^ 3, n ^ 0.3, (n ^ 20) / (n ^ 9 + 1),
       div(n, 3), gcd(n, 12), lcm(n, 12), abs(n), sign(n), ceil(n), floor(n), +n, scale(n),
       min_scale(n), trim_scale(n), factorial(s), width_bucket(n, 0, 15000, 10), n::numeric(8, 1),
       n::int2, n::int4, n::int8, n::float4, n::float8, s::numeric, b::numeric, r::numeric,
       d::numeric, pg_size_pretty(n * b), pg_size_bytes(i || ' kB')
  FROM number WHERE id <= 50;
