-- Every part of the language, for the fuzzer and the mutation test to start from
\set a random(1, 10) + random_gaussian(-5, 5, 2.5) * random_zipfian(1, 9, 1.5)
\set b least(abs(-:a), 3e0, .5) / greatest(1, pi()) - random_exponential(1, 9, 2)
\set c permute(hash(:a, 1), 100, 2) % 7 << 2 >> 1 # hash_fnv1a(3, 4) & ~5 | 8
\set d case when :a >= 1 and not :b < 2 or null then int(sqrt(ln(exp(2)))) \
  when :c isnull then -9223372036854775808 else mod(9223372036854775807, -1) end
\set e debug(pow(double(:12), 2) <> 1) is not true or :off notnull
\if :a = 1
SELECT :a::int AS f, 'it''s;', E'\';', "b;" /* x /* y */ ; */ \gset p_
\elif :a != 2
SELECT $q$ $$ ; $q$ \; SELECT (1; 2), x[1\:y] \aset
\else
\sleep :a us
\sleep 1ms
\endif
\startpipeline
BEGIN ATOMIC; -- no more
\syncpipeline
\endpipeline
\setshell g echo 1
