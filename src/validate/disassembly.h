/*
 * disassembly.h
 *	  Reading what "objdump -dl" says of a program or library.
 */
#ifndef VALIDATE_DISASSEMBLY_H
#define VALIDATE_DISASSEMBLY_H

#include "common/record.h"

typedef struct DisassemblyRecord
{
	/* Of all the code as it is, but for the values of __LINE__ */
	const char *digest;

	/* By symbol: a "hash" that ignores all addresses, and its source "file" */
	json_t *symbols;

	/*
	 * By file, line and symbol, for the files that were asked for: true if the
	 * line has instructions there on a path that the compiler thinks is usual,
	 * and false if it has only others, as for ereport(ERROR).
	 */
	json_t *lines;
} DisassemblyRecord;

#define disassembly_get(record, field)                                         \
	RECORD_GET(DisassemblyRecord, record, field)

typedef struct Disassembly Disassembly;

/* The keys of "files" are paths from the top of the source. */
extern Disassembly *disassembly_new(const json_t *files);

/* It has the form of a Command's on_line. */
extern void disassembly_read_line(const char *line, void *disassembly);

/* Frees it, and returns a DisassemblyRecord. */
extern json_t *disassembly_finish(Disassembly *disassembly);

#endif /* VALIDATE_DISASSEMBLY_H */
