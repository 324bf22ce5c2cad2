/*
 * object_code.h
 *	  How the programs and other files of two installed builds differ.
 */
#ifndef VALIDATE_OBJECT_CODE_H
#define VALIDATE_OBJECT_CODE_H

#include "build/build.h"
#include "common/record.h"

typedef struct ObjectCodeRecord
{
	/* Nothing differs but debugging information and the values of __LINE__. */
	bool is_identical;

	json_t *symbols; /* of B, whose code is new or changed: by name, its file */
	json_t *lines;	 /* of B, as in DisassemblyRecord */
	json_t *other_files; /* the names of those that differ and are not code */
} ObjectCodeRecord;

#define object_code_get(record, field)                                         \
	RECORD_GET(ObjectCodeRecord, record, field)

/* "files" is as for disassembly_new().  Neither build need be trusted. */
extern json_t *object_code_compare(Build *const *builds, const json_t *files,
								   GError **error);

#endif /* VALIDATE_OBJECT_CODE_H */
