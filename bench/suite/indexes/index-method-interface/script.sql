CREATE UNLOGGED TABLE scratch (n int, tags int[], spot point, span int4range,
                               EXCLUDE USING gist (span WITH &&));
CREATE INDEX ON scratch USING btree (n) WITH (deduplicate_items = off);
CREATE INDEX ON scratch USING hash (n) WITH (fillfactor = 50);
CREATE INDEX ON scratch USING gin (tags) WITH (gin_pending_list_limit = 64);
CREATE INDEX ON scratch USING spgist (spot) WITH (fillfactor = 50);
CREATE INDEX ON scratch USING brin (n);
INSERT INTO scratch SELECT n, tags, spot, int4range(id, id + 1) FROM specimens WHERE id <= 30;
SELECT count(pg_indexam_has_property(relam, property)),
       count(pg_index_has_property(indexrelid, property)),
       count(pg_index_column_has_property(indexrelid, 1, property)),
       count(pg_indexam_progress_phasename(relam, 2))
  FROM pg_index JOIN pg_class ON oid = indexrelid,
       unnest('{can_order, clusterable, returnable, distance_orderable}'::text[]) AS property
 WHERE indrelid = 'scratch'::regclass;
DROP TABLE scratch;

SELECT count(*) FILTER (WHERE amvalidate(oid))
  FROM pg_opclass
 WHERE opcname IN ('int4_ops', 'text_ops', 'array_ops', 'jsonb_ops', 'point_ops', 'range_ops',
                   'quad_point_ops', 'int4_minmax_ops', 'uuid_bloom_ops', 'box_inclusion_ops');
