TRUNCATE mixed_in;
COPY mixed_in FROM 'files/mixed.txt';

COPY mixed TO STDOUT;
