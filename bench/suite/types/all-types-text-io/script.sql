COPY assorted TO STDOUT;
-- Every value is parsed before the filter rejects its row.
COPY assorted FROM 'files/assorted.txt' WHERE false;
