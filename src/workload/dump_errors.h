/*
 * dump_errors.h
 *	  Deciding which errors can be ignored while a dump is loaded.
 */
#ifndef WORKLOAD_DUMP_ERRORS_H
#define WORKLOAD_DUMP_ERRORS_H

#include "common/base.h"

/* What psql has said of a dump so far */
typedef struct DumpErrors
{
	int first_object; /* the line after the drops that --clean adds */
	GString *pending; /* an error whose statement has not been shown yet */
	char *fatal;	  /* the first error that matters, with its statement */
	guint passed;	  /* a bit for each kind that was passed over */
	json_t *roles;	  /* an object whose keys are the roles that are missing */
	bool lacks_trailer; /* the comment that pg_dump ends with */
} DumpErrors;

/* NULL unless pg_dump or pg_dumpall wrote this script. */
extern DumpErrors *dump_errors_new(const char *path);
extern void dump_errors_free(DumpErrors *errors);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DumpErrors, dump_errors_free)

/* Takes each line that psql --echo-errors prints, and then NULL. */
extern void dump_errors_read(DumpErrors *errors, const char *line);

/* Tells the user what was not loaded, and why. */
extern void dump_errors_report(const DumpErrors *errors, const char *name);

#endif /* WORKLOAD_DUMP_ERRORS_H */
