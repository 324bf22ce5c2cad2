-- The trees are turned into text, but do not reach the log.
SET log_min_messages = fatal;
SET debug_print_rewritten = on;
SET debug_print_plan = on;
SET debug_pretty_print = off;
SELECT * FROM many_expressions;
SELECT * FROM many_clauses;
-- ORDER BY finds its expression in the select list by comparing the trees.
SELECT (SELECT count(*) FILTER (WHERE a > 1) + rank() OVER (ORDER BY b)
          FROM t1 JOIN (SELECT 1 UNION SELECT 2) AS v (id) USING (id) GROUP BY ROLLUP (b) LIMIT 1)
 ORDER BY
       (SELECT count(*) FILTER (WHERE a > 1) + rank() OVER (ORDER BY b)
          FROM t1 JOIN (SELECT 1 UNION SELECT 2) AS v (id) USING (id) GROUP BY ROLLUP (b) LIMIT 1);
