/*
 * hints.h
 *	  Hints for the errors that users' SQL often raises.
 */
#ifndef DRIVER_HINTS_H
#define DRIVER_HINTS_H

#include "common/base.h"

#define HINT_SPLIT_SCRIPT                                                      \
	"this looks like a psql script, but --script takes a pgbench script and "  \
	"runs it repeatedly; split it into a --setup that makes the data and a "   \
	"--script with only the statements to measure"

/* As in "postgres=# " */
#define PSQL_PROMPT "\\w+[-=][*!]?[#>] "

/* These add a hint to the error, if its message calls for one.  False. */
extern bool hint_for_setup(GError **error);
extern bool hint_for_script(GError **error);

#endif /* DRIVER_HINTS_H */
