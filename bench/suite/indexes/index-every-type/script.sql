\set id random(1, 590)
WITH gone AS (DELETE FROM btree_types WHERE id BETWEEN :id AND :id + 9 RETURNING *)
INSERT INTO btree_types TABLE gone;
WITH gone AS (DELETE FROM hash_types WHERE id BETWEEN :id AND :id + 9 RETURNING *)
INSERT INTO hash_types TABLE gone;
VACUUM (INDEX_CLEANUP on, PARALLEL 0, TRUNCATE off) btree_types, hash_types;
