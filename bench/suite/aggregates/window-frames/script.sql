SELECT sum(total) OVER near, stddev(total) OVER near, avg(id) OVER near, count(*) OVER near,
       avg(id::int2) OVER near, sum(id::int8) OVER near, var_pop(id) OVER near,
       count(note) OVER near, bool_and(id > 5) OVER near, max(shopper) OVER near,
       avg(id * interval '1 min') OVER near,
       count(*) OVER (ORDER BY day RANGE interval '2 days' PRECEDING),
       count(*) OVER (ORDER BY day::timestamptz RANGE interval '2 days' PRECEDING),
       count(*) OVER (ORDER BY total RANGE BETWEEN 5 PRECEDING AND 5 FOLLOWING),
       count(*) OVER (ORDER BY total::float8 RANGE 5 PRECEDING),
       count(*) OVER (ORDER BY id::int8 RANGE 5 PRECEDING),
       sum(id) OVER (ORDER BY shopper RANGE 9 PRECEDING EXCLUDE CURRENT ROW),
       first_value(id) OVER (ORDER BY day GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE TIES)
  FROM purchase WHERE id <= 400
WINDOW near AS (ORDER BY id ROWS BETWEEN 3 PRECEDING AND 3 FOLLOWING)
OFFSET 400;
