TRUNCATE narrow_in;
-- A third of the rows have a number that is too large for its column.
COPY narrow_in FROM 'files/integers.txt' (ON_ERROR ignore);
