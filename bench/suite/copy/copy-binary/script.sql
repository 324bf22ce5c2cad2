TRUNCATE mixed_in;
COPY mixed_in FROM 'files/mixed.bin' (FORMAT binary);

COPY mixed TO STDOUT (FORMAT binary);
