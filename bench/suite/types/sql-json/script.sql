SET compute_query_id = on;
SELECT JSON_OBJECT('id': id, 'size': b -> 'size' ABSENT ON NULL WITH UNIQUE KEYS),
       JSON_ARRAY(id, j FORMAT JSON RETURNING jsonb), JSON_ARRAY(SELECT id), JSON_SCALAR(id),
       JSON(j::text WITH UNIQUE KEYS), JSON_SERIALIZE(j), j::text IS JSON OBJECT,
       JSON_EXISTS(b, '$.size ? (@.w > $least)' PASSING 3 AS least),
       JSON_VALUE(b, '$.name' RETURNING int DEFAULT -1 ON ERROR),
       JSON_QUERY(b, '$.tags[*]' RETURNING text[] WITH WRAPPER)
  FROM doc WHERE id <= 60;
SELECT JSON_ARRAYAGG(t.sku ORDER BY t.sku), JSON_ARRAYAGG(t.tag RETURNING jsonb),
       JSON_OBJECTAGG(t.name: t.place ABSENT ON NULL)
  FROM doc,
       JSON_TABLE(b, '$' COLUMNS (place FOR ORDINALITY, name text, sized bool EXISTS PATH '$.size',
                                  NESTED '$.parts[*]' COLUMNS (sku int),
                                  NESTED '$.tags[*]' COLUMNS (tag text PATH '$'))) AS t
 WHERE id <= 100;
EXPLAIN (VERBOSE, COSTS off)
SELECT JSON_OBJECT('w': JSON_VALUE(b, '$.size.w')), j IS JSON, t.*
  FROM doc, JSON_TABLE(b, '$' COLUMNS (name text, NESTED '$.parts[*]' COLUMNS (sku int))) AS t;
