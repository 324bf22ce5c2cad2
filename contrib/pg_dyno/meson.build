# contrib/pg_dyno/meson.build

pg_dyno_sources = files(
  'counters.c',
  'holds.c',
  'hooks.c',
  'locknames.c',
  'lockstats.c',
  'pg_dyno.c',
  'procstats.c',
  'requests.c',
  'rings.c',
  'slots.c',
  'support.c',
  'switches.c',
  'trace.c',
  'traceviews.c',
  'waitevent.c',
  'waits.c',
  'walstats.c',
)

contrib_targets += shared_module('pg_dyno',
  pg_dyno_sources,
  kwargs: contrib_mod_args,
)

install_data(
  'pg_dyno--1.0--1.1.sql',
  'pg_dyno--1.0.sql',
  'pg_dyno.control',
  kwargs: contrib_data_args,
)
