SELECT length(t), octet_length(t), upper(t), lower(t), initcap(t), reverse(t), t || w, w || id,
       substr(t, 5, 9), substr(t, 20), left(t, 7), right(t, -7), strpos(t, 'crate'),
       replace(t, 'a', 'ä'), translate(t, 'aeé', 'xyz'), overlay(t PLACING w FROM 3 FOR 2),
       overlay(t PLACING w FROM 3), split_part(t, ' ', 3), lpad(w, 15, '.'), rpad(w, 15),
       btrim(t), ltrim(t), rtrim(t), btrim(t, 'Ts'), ltrim(t, 'The '), rtrim(t, 'es'), repeat(w, 3),
       ascii(w), chr(200 + id), starts_with(t, 'The'), concat(w, id), concat_ws('-', w, c, n),
       format('%-12s %I %L', w, w, t), quote_ident(w), quote_nullable(w), parse_ident('a."B"'),
       length(c), octet_length(c), c::text, c::name, n::char(4), n::text, v::varchar(9),
       w::"char"::text, t ~<~ w, t ~<=~ w, t ~>=~ w, t ~>~ w, c ~<~ c, c ~<=~ c, c ~>=~ c, c ~>~ c
  FROM phrase WHERE id <= 200;
SELECT length(string_agg(word, ',')), min(word), max(word), min(c), max(c)
  FROM phrase, string_to_table(t, ' ') AS word WHERE id <= 200;
