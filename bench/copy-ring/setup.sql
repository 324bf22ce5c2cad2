-- The table exists before the load, so that no wal_level lets COPY skip WAL.
CREATE TABLE readings (id bigint, sensor int, reading bigint, note text);

\set file :files/readings.tsv
COPY (SELECT g, g % 1000, hashint8(g), md5(g::text) || left(md5((-g)::text), 24)
        FROM generate_series(1, :rows::bigint) AS g)
  TO :'file';
