# contrib/pg_dyno/Makefile

MODULE_big = pg_dyno
OBJS = \
	$(WIN32RES) \
	counters.o \
	holds.o \
	hooks.o \
	locknames.o \
	lockstats.o \
	pg_dyno.o \
	procstats.o \
	requests.o \
	rings.o \
	slots.o \
	support.o \
	switches.o \
	trace.o \
	traceviews.o \
	waitevent.o \
	waits.o \
	walstats.o

EXTENSION = pg_dyno
DATA = pg_dyno--1.0.sql pg_dyno--1.0--1.1.sql
PGFILEDESC = "pg_dyno - tunable buffer rings, contention counters and wait tracing"

ifdef USE_PGXS
PG_CONFIG = pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
else
subdir = contrib/pg_dyno
top_builddir = ../..
include $(top_builddir)/src/Makefile.global
include $(top_srcdir)/contrib/contrib-global.mk

# The compiler lists no dependency on a header that was missing.
$(OBJS): $(wildcard $(top_srcdir)/src/include/*/*_hooks.h)
endif
