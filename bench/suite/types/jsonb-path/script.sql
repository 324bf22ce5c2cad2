SELECT b @? '$.parts[*] ? (@.count > 1 && !(@.sku == 7))', b @@ '$.price * 2 - 1 >= $.size.w % 5',
       jsonb_path_exists(b, 'strict $.** ? (@ starts with "t1")'),
       jsonb_path_match(b, 'exists($.tags[last]) || ($.note > 1) is unknown'),
       jsonb_path_query_first(b, '$.name ? (@ like_regex "^CRATE.[1-4]" flag "i")'),
       jsonb_path_query_array(b, '$.parts[0 to 1].sku ? (@ < $most)', '{"most": 50}'),
       jsonb_path_query_array(b, '$.size.keyvalue().value.double()'),
       jsonb_path_query_first(b, '(-$.price / 3).abs().floor() + $.price.ceiling() + $.tags.size()'),
       jsonb_path_query_first(b, '$.packed.datetime() ? (@ > "2020-02-01".datetime()).type()'),
       (SELECT count(*) FROM jsonb_path_query(b, '$.*'))
  FROM doc WHERE id <= 150;
