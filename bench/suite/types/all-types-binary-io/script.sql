COPY assorted TO STDOUT (FORMAT binary);
-- Every value is parsed before the filter rejects its row.
COPY assorted FROM 'files/assorted.bin' (FORMAT binary) WHERE false;
