SELECT count(s::text::int2), count(i::text::int4), count(b::text::int8), count(r::text::float4),
       count(d::text::float8), count(n::text::numeric)
  FROM number;
