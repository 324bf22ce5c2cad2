SELECT id FROM purchase ORDER BY total OFFSET 4000;
SELECT id FROM purchase ORDER BY shopper::float8 / id OFFSET 4000;
SELECT id FROM purchase ORDER BY day + shopper * interval '1 hour' OFFSET 4000;
