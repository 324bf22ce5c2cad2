SELECT j::jsonb, b || '{"seen": true}', b - 'note', b - '{id, name}'::text[], (b -> 'tags') - 0,
       b #- '{size, w}', jsonb_set(b, '{parts, 0, count}', to_jsonb(id)),
       jsonb_set_lax(b, '{note}', NULL, true, 'delete_key'),
       jsonb_insert(b, '{tags, 1}', '"new"'),
       jsonb_strip_nulls(b), jsonb_pretty(b -> 'parts'),
       jsonb_build_object('id', id, 'list', jsonb_build_array(id, 'x', 1.5)),
       jsonb_object(ARRAY['id', id::text]), jsonb_object('{id}', ARRAY[id::text])
  FROM doc WHERE id <= 30;
SELECT jsonb_agg(m), jsonb_object_agg(id, ARRAY[d]) FROM moment m WHERE id <= 100;
