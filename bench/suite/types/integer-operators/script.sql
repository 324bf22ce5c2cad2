SELECT num_nulls(s + s, s - s, s * s, s / s, s % s, s + i, s - i, s * i, s / i, s + b, s - b,
                 s * b, s / b, i + s, i - s, i * s, i / s, i + i, i - i, i * i, i / i, i % i,
                 i + b, i - b, i * b, i / b, b + s, b - s, b * s, b / s, b + i, b - i, b * i,
                 b / i, b + b, b - b, b * b, b / b, b % b, -s, -i, -b, +s, +i, +b, @s, @i, @b)
     + num_nulls(s & s, s | s, s # s, ~s, s << 1, s >> 1, i & i, i | i, i # i, ~i, i << 1, i >> 1,
                 b & b, b | b, b # b, ~b, b << 1, b >> 1, gcd(i, 360), lcm(i, 360), gcd(b, 360),
                 lcm(b, 360), s::int4, s::int8, i::int2, i::int8, b::int4, (b % 99)::int2, i::bool,
                 b::oid, to_hex(i), to_hex(b)) AS nulls
  FROM number
 ORDER BY 1 LIMIT 1;
