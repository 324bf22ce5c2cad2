SELECT * FROM address WHERE city = 42 AND country = 4;
SELECT * FROM address WHERE city IN (1, 2, 3) AND country < 2 AND kind IS NOT NULL;
SELECT * FROM address WHERE city = 7 OR (country = 3 AND kind = 'kind 1');
SELECT * FROM address WHERE city % 10 = 2 AND country + 1 = 5;
SELECT count(*) FROM address GROUP BY city, country, city % 10;
SELECT count(*) FROM address x JOIN address y USING (city, country);
