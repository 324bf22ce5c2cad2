SELECT j -> 'size', j ->> 'name', j -> 'tags' -> 0, j -> 'tags' ->> 1, j #> '{parts, 0}',
       j #>> '{size, w}', json_array_length(j -> 'parts'), json_typeof(j), json_strip_nulls(j),
       json_extract_path_text(j, 'id'), json_populate_record(NULL::crate, j),
       json_build_object('id', id, 'list', json_build_array(id, 'x', 1.5)),
       json_object(ARRAY['id', id::text]), json_object('{id}', ARRAY[id::text]),
       (SELECT count(*) FROM json_each(j)), (SELECT count(*) FROM json_each_text(j -> 'size')),
       (SELECT count(*) FROM json_object_keys(j)),
       (SELECT count(*) FROM json_array_elements(j -> 'parts')),
       (SELECT count(*) FROM json_array_elements_text(j -> 'tags')),
       (SELECT sum(sku) FROM json_to_recordset(j -> 'parts') AS (sku int)),
       (SELECT w FROM json_to_record(j -> 'size') AS (w int))
  FROM doc WHERE id <= 30;
SELECT json_agg(m), json_object_agg(id, row_to_json(m)) FROM moment m WHERE id <= 100;
SELECT to_json(l), array_to_json(m) FROM list l WHERE id <= 50;
