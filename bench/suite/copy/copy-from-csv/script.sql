TRUNCATE mixed_in;
COPY mixed_in FROM 'files/mixed.csv' (FORMAT csv, HEADER match, ENCODING latin1, FORCE_NULL (note));
