SELECT num_nulls(a[3], a[2:5], m[2][3], m[1:2][2:], a || a, a || id, id || a, a @> '{1, 2}',
                 a <@ a, t && '{barges}', array_position(t, 'a'), array_positions(a, 1),
                 array_remove(t, 'The'), array_replace(a, 1, 0), trim_array(a, 2), cardinality(m),
                 array_dims(m), array_ndims(m), array_length(a, 1), array_lower(a, 1),
                 array_upper(a, 1), array_fill(id, '{2, 2}', '{0, 0}'), array_to_string(t, ' '),
                 array_to_string(m, ',', '?'), string_to_array(t[1], 'e', ''), a::float8[],
                 width_bucket(id, '{10, 100}'), width_bucket(t[1], '{c, r}'),
                 width_bucket(id::float8, '{10, 100}')) AS nulls
  FROM list
 ORDER BY 1 LIMIT 1;
SELECT cardinality(array_agg(a)), min(a), max(t) FROM list;
SELECT cardinality(array_agg(word)) FROM list, unnest(t) AS word;
SELECT count(*) FROM list, generate_subscripts(m, 2);
