/*
 * walstats.h
 *	  Contention in WAL insertion, and the view pg_dyno_wal_insert.
 */
#ifndef PG_DYNO_WALSTATS_H
#define PG_DYNO_WALSTATS_H

extern void walstats_init(void);
extern void walstats_shmem_startup(void);

#endif /* PG_DYNO_WALSTATS_H */
