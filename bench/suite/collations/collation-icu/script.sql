SELECT id FROM phrase ORDER BY t COLLATE "und-x-icu" OFFSET 1000;
SELECT max(upper(t)), min(lower(t)), max(initcap(t)), count(*) FILTER (WHERE t ILIKE '%CAFÉ%'),
       count(*) FILTER (WHERE t ~* '\mzoË')
  FROM (SELECT t COLLATE "und-x-icu" FROM phrase WHERE id <= 300) AS p;
SELECT count(*) FROM phrase GROUP BY w COLLATE any_case;
