-- The parent stays empty. It is there to count the rows of all the others.
CREATE TABLE readings (id bigint, sensor int, reading bigint, note text);
CREATE TABLE readings_shared () INHERITS (readings);
CREATE UNLOGGED TABLE readings_unlogged () INHERITS (readings);

SELECT format('CREATE TABLE %I () INHERITS (readings)', 'readings_' || part),
       format('COPY (SELECT g, g %% 1000, hashint8(g), md5(g::text) || left(md5((-g)::text), 24)
                       FROM generate_series(%s, %s::bigint, 16) AS g) TO %L',
              part + 1, :rows, :'files' || '/' || part)
  FROM generate_series(0, 15) AS part \gexec

-- Loads one client's share of the 16 files.
CREATE PROCEDURE load_share(client int, clients int, target int) LANGUAGE plpgsql AS $$
DECLARE
    name text := 'readings_' ||
        CASE target WHEN 0 THEN 'unlogged' WHEN 1 THEN 'shared' ELSE client::text END;
BEGIN
    IF clients > 16 THEN
        RAISE 'there is work for 16 clients at most';
    ELSIF target = 2 THEN
        EXECUTE format('TRUNCATE %I', name);
    END IF;
    FOR part IN client .. 15 BY clients LOOP
        EXECUTE format('COPY %I FROM %L', name, 'files/' || part);
    END LOOP;
END
$$;
