SELECT num_nulls(r + r, r - r, r * r, r / r, r + d, r - d, r * d, r / d, d + r, d - r, d * r,
                 d / r, d + d, d - d, d * d, d / d, -r, -d, +r, +d, @r, @d, d ^ r, sqrt(d), cbrt(d),
                 exp(d), ln(d), log(d), round(d), trunc(d), ceil(d), floor(d), sign(d),
                 width_bucket(d, 0, 1, 10), degrees(d), radians(d))
     + num_nulls(sin(d), cos(d), tan(d), cot(d), asin(d), acos(d), atan(d), atan2(d, r), sind(r),
                 cosd(r), tand(r), cotd(r), asind(d), acosd(d), atand(d), atan2d(d, r), sinh(d),
                 cosh(d), tanh(d), asinh(d), acosh(d + 1), atanh(d), r::int2, r::int4, r::int8,
                 d::int2, d::int4, d::int8, d::float4, s::float4, i::float4, b::float4, s::float8,
                 i::float8, b::float8) AS nulls
  FROM number WHERE id <= 1000
 ORDER BY 1 LIMIT 1;
