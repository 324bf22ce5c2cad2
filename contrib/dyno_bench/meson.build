# contrib/dyno_bench/meson.build

dyno_bench_sources = files(
  'arguments.c',
  'bank.c',
  'copy_ring.c',
  'dyno_bench.c',
  'hot_update.c',
  'results.c',
  'scaling.c',
  'scratch.c',
  'sql.c',
  'tasks.c',
  'worker_main.c',
  'workers.c',
)

contrib_targets += shared_module('dyno_bench',
  dyno_bench_sources,
  kwargs: contrib_mod_args,
)

install_data(
  'dyno_bench--1.0.sql',
  'dyno_bench.control',
  kwargs: contrib_data_args,
)
