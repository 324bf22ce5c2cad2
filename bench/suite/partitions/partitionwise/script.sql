SET enable_partitionwise_join = on;
SET enable_partitionwise_aggregate = on;
SELECT v.site, count(*) FROM visit v JOIN click c ON c.visit = v.id WHERE v.id < 2000 GROUP BY 1;
SELECT visit FROM click WHERE visit < 1000 GROUP BY visit HAVING count(*) > 2;
-- These tables have different bounds, which the planner has to merge.
SELECT count(*) FROM visit v JOIN review r ON r.visit = v.id;
SELECT count(s) FROM site LEFT JOIN stock s ON s.site = site.id;
SELECT count(*) FROM review r, LATERAL (SELECT r.stars, page FROM click
                                         WHERE visit = r.visit AND page > r.stars) AS c
 WHERE r.stars = 1;
