/*
 * tasks.c
 *	  The table of tasks, and those that take a single path through the server.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xloginsert.h"
#include "catalog/pg_control.h"
#include "dyno_bench.h"
#include "storage/bufmgr.h"
#include "tasks.h"
#include "utils/snapmgr.h"

/* Open until the worker's transaction ends */
static Relation accounts;
static BlockNumber accounts_blocks;

static void
open_accounts(int scale)
{
	accounts = table_open(scratch_oid(BANK_ACCOUNTS), AccessShareLock);
	accounts_blocks = RelationGetNumberOfBlocks(accounts);
	if (accounts_blocks == 0)
		elog(ERROR, "the table of accounts is empty");
}

static void
close_accounts(void)
{
	table_close(accounts, AccessShareLock);
}

static void
take_snapshot(pg_prng_state *random)
{
	(void) GetLatestSnapshot();
}

/* Recovery and decoding skip this record.  It is small, to spare the disk. */
static void
insert_wal(pg_prng_state *random)
{
	char payload[8] = {0};

	XLogBeginInsert();
	XLogRegisterData(payload, sizeof(payload));
	(void) XLogInsert(RM_XLOG_ID, XLOG_NOOP);
}

static void
look_up_buffer(pg_prng_state *random)
{
	BlockNumber block = pg_prng_uint64_range(random, 0, accounts_blocks - 1);

	ReleaseBuffer(ReadBuffer(accounts, block));
}

/* Outside recovery the size is never cached, so this is an lseek(). */
static void
ask_relation_size(pg_prng_state *random)
{
	(void) RelationGetNumberOfBlocks(accounts);
}

const Task tasks[] = {
	[TASK_SELECT_ONLY] = {bank_begin_select, bank_select, NULL, true},
	[TASK_SNAPSHOT] = {NULL, take_snapshot, NULL, false},
	[TASK_WAL_INSERT] = {NULL, insert_wal, NULL, false},
	[TASK_BUFFER_LOOKUP] = {open_accounts, look_up_buffer, close_accounts,
							false},
	[TASK_RELATION_SIZE] = {open_accounts, ask_relation_size, close_accounts,
							false},
	[TASK_TRANSFER] = {bank_begin_transfer, bank_transfer, NULL, true},
};
