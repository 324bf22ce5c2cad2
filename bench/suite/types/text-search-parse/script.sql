SELECT to_tsvector('english', t), to_tsvector('simple', t),
       ts_headline('english', t, q), ts_headline(t, q, 'MaxFragments=2, MaxWords=5, MinWords=2')
  FROM article WHERE id <= 30;
SELECT to_tsvector('english', j), to_tsvector(b), jsonb_to_tsvector('english', b, '["all"]'),
       ts_headline('english', b, 'crate'), ts_headline('english', j, 'crate')
  FROM doc WHERE id <= 10;
SELECT count(*) FROM article, ts_parse('default', t) WHERE id <= 10;
SELECT count(*) FROM ts_token_type('default');
SELECT ts_lexize('english_stem', w) FROM phrase WHERE id <= 30;
