SELECT id FROM phrase ORDER BY t COLLATE system_utf8 OFFSET 1000;
SELECT max(upper(t)), min(lower(t)), max(initcap(t)), count(*) FILTER (WHERE t ILIKE '%CAFÉ%'),
       count(*) FILTER (WHERE t ~* '\mzoË')
  FROM (SELECT t COLLATE system_utf8 FROM phrase WHERE id <= 300) AS p;
