-- Small tables, and routines that write many kinds of WAL records.

CREATE EXTENSION dblink;
CREATE EXTENSION pg_walinspect;

-- For dblink, which gives one client a second session on the same server
CREATE FUNCTION this_server() RETURNS text LANGUAGE sql STABLE AS $$
    SELECT format('host=%L port=%s dbname=%L user=%L',
                  btrim(current_setting('unix_socket_directories'), '"'),
                  current_setting('port'), current_database(), current_user)
$$;

CREATE TABLE accounts (id int PRIMARY KEY, balance int NOT NULL, note text) WITH (fillfactor = 50);
INSERT INTO accounts SELECT id, 0, repeat(md5(id::text), 4) FROM generate_series(1, 2000) AS id;

CREATE TABLE journal (id int PRIMARY KEY, amount numeric, note text);
ALTER TABLE journal ALTER note SET STORAGE external;
CREATE TABLE unindexed (id int, amount int);
ALTER TABLE unindexed REPLICA IDENTITY FULL;

CREATE TABLE places (id serial PRIMARY KEY, n int, tags int[], spot point);
CREATE INDEX ON places USING hash (n);
CREATE INDEX ON places USING gin (tags) WITH (fastupdate = off);
CREATE INDEX ON places USING gist (spot);
CREATE INDEX ON places USING spgist (spot);
CREATE INDEX ON places USING brin (n) WITH (pages_per_range = 1);

CREATE PROCEDURE churn_places(size int) LANGUAGE sql AS $$
    INSERT INTO places (n, tags, spot)
    SELECT n, ARRAY[n % 3, n], point(n * 37 % 101, n) FROM generate_series(1, size) AS n;
    UPDATE places SET n = -n WHERE n % 10 = 0;
    DELETE FROM places;
$$;

-- Leaves the tables as they were. The first row's note is stored out of line.
CREATE PROCEDURE churn_journal(size int) LANGUAGE sql AS $$
    INSERT INTO journal
    SELECT id, id / 4.0, repeat('note ', CASE id WHEN 1 THEN 1000 ELSE 2 END)
      FROM generate_series(1, size) AS id;
    INSERT INTO journal VALUES (0, 0) ON CONFLICT DO NOTHING;
    UPDATE journal SET amount = amount + 1 WHERE id % 2 = 1;
    DELETE FROM journal;
$$;

CREATE PUBLICATION whole FOR TABLE journal, unindexed;
CREATE PUBLICATION filtered FOR TABLE accounts (id, balance) WHERE (id % 2 = 0);

VACUUM (FREEZE, ANALYZE);
