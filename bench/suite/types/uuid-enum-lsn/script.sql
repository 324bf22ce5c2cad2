SELECT u::text::uuid, gen_random_uuid() IS NULL, e::text::mood, enum_first(e), enum_last(e),
       enum_range(e), enum_range(e, 'glad'), flag::int, flag::text::bool, c::int::"char",
       c::char(1), o::int8, l + 16, l - 16, l - pg_lsn '0/10', x8::xid = '5', pg_typeof(e),
       format_type(1700, 655366 + id), pg_column_size(y), num_nonnulls(u, e)
  FROM token WHERE id <= 100;
SELECT min(e), max(e), min(o), max(o), min(t), max(t), min(l), max(l), min(x8), max(x8) FROM token;
