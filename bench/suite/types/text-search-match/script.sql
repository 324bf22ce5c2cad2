SELECT count(*) FILTER (WHERE v @@ 'crane & (barg | !gull)'), count(*) FILTER (WHERE q @@ v),
       count(*) FILTER (WHERE v @@ 'heavi <-> crate | lift <2> cr:*'),
       sum(ts_rank(v, q)), sum(ts_rank(v, 'gull | rust', 1)), sum(ts_rank_cd(v, q)),
       sum(ts_rank_cd('{0.1, 0.2, 0.5, 1}', v, q, 2))
  FROM article;
SELECT setweight(v, 'A') || strip(v), setweight(v, 'B', '{crate}'), ts_filter(v, '{d}'), length(v),
       ts_delete(v, 'crate'), ts_delete(v, '{gull, barg}'::text[]),
       array_to_tsvector(tsvector_to_array(v)), (SELECT count(*) FROM unnest(v)),
       q && q, q || !!q, q <-> q, numnode(q), querytree(q), q @> 'crate', q <@ q,
       ts_rewrite(q, 'crate', 'box | chest'), to_tsquery('english', 'the & gulls:B | ' || id),
       plainto_tsquery(left(t, 20)), phraseto_tsquery('english', left(t, 20)),
       websearch_to_tsquery('english', '"heavy crates" or -' || id), left(t, 20) @@ q
  FROM article WHERE id <= 40;
SELECT count(*) FROM ts_stat('SELECT v FROM article');
