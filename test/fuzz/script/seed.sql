\set n random_zipfian(1, 100 * :scale, 1.5)
\if :n > 3 AND NOT :n IS NULL
SELECT :n, ':n', $$:n$$ AS x \gset p_
\elif CASE WHEN :n < 2 THEN true ELSE false END
\sleep 1 ms
\endif
