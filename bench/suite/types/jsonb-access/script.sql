SELECT count(*) FILTER (WHERE b @> '{"tags": ["t3"], "size": {"w": 3}}' OR b <@ '{"id": 1}'),
       count(*) FILTER (WHERE b ? 'note' AND b ?| '{x, id}' AND b ?& '{name, tags}'),
       sum((b -> 'id')::int), sum((b -> 'id')::int8), sum((b['size']['h'])::int2),
       sum((b #> '{parts, 1, count}')::float8), sum((b -> 'price')::numeric),
       sum((b -> 'price')::float4), bool_or((b -> 'fragile')::bool), max(b ->> 'name'),
       max(b -> 'tags' ->> 1), max(b #>> '{size, w}'), max(jsonb_typeof(b -> 'tags' -> 0)),
       sum(jsonb_array_length(b -> 'parts'))
  FROM doc;
SELECT jsonb_populate_record(NULL::crate, b),
       (SELECT count(*) FROM jsonb_each(b)), (SELECT count(*) FROM jsonb_each_text(b -> 'size')),
       (SELECT count(*) FROM jsonb_object_keys(b)),
       (SELECT count(*) FROM jsonb_array_elements(b -> 'parts')),
       (SELECT count(*) FROM jsonb_array_elements_text(b -> 'tags')),
       (SELECT sum(sku) FROM jsonb_to_recordset(b -> 'parts') AS (sku int)),
       (SELECT count(*) FROM jsonb_populate_recordset(NULL::size, b -> 'parts')),
       (SELECT w FROM jsonb_to_record(b -> 'size') AS (w int))
  FROM doc WHERE id <= 60;
