SELECT max(substr(body, start, 20)) FROM originals, generate_series(1, 3001, 1000) AS start;
SELECT max(substr(body, start, 20)) FROM compressed, generate_series(1, 301, 100) AS start;
