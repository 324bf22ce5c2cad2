# contrib/dyno_bench/Makefile

MODULE_big = dyno_bench
OBJS = \
	$(WIN32RES) \
	arguments.o \
	bank.o \
	copy_ring.o \
	dyno_bench.o \
	hot_update.o \
	results.o \
	scaling.o \
	scratch.o \
	sql.o \
	tasks.o \
	worker_main.o \
	workers.o

EXTENSION = dyno_bench
DATA = dyno_bench--1.0.sql
PGFILEDESC = "dyno_bench - published benchmarks that run inside the server"

ifdef USE_PGXS
PG_CONFIG = pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
else
subdir = contrib/dyno_bench
top_builddir = ../..
include $(top_builddir)/src/Makefile.global
include $(top_srcdir)/contrib/contrib-global.mk
endif
