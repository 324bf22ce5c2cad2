-- The history is only inserted into, so its growth is no bloat.
CREATE VIEW sizes AS
    SELECT sum(pg_relation_size(name)) AS tables, sum(pg_indexes_size(name)) AS indexes
      FROM unnest('{pgbench_accounts, pgbench_branches, pgbench_tellers}'::regclass[]) AS name;
CREATE TABLE first_sizes AS SELECT * FROM sizes;
