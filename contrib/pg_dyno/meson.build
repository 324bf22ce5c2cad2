# contrib/pg_dyno/meson.build

pg_dyno_sources = files(
  'counters.c',
  'locknames.c',
  'lockstats.c',
  'pg_dyno.c',
  'procstats.c',
  'rings.c',
  'slots.c',
  'support.c',
  'switches.c',
  'trace.c',
  'traceviews.c',
  'waits.c',
  'walstats.c',
)

contrib_targets += shared_module('pg_dyno',
  pg_dyno_sources,
  kwargs: contrib_mod_args,
)

install_data(
  'pg_dyno--1.0.sql',
  'pg_dyno.control',
  kwargs: contrib_data_args,
)
