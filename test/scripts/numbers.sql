\set a 9223372036854775807 - 1 + -9223372036854775808 / 2 % -1 << 63
\set b random_zipfian(:a, 1e18, 1.001) * permute(-1, 9223372036854775807, 1e308)
\set c random_gaussian(0, :9e18, :inf) + random_exponential(:0, 9e18, 1e-300)
SELECT :a
