/*
 * hints.h
 *	  The ways out of errors that users' SQL often meets.
 */
#ifndef DRIVER_HINTS_H
#define DRIVER_HINTS_H

#include "common/base.h"

#define HINT_SPLIT_SCRIPT                                                      \
	"a script is for pgbench, and is run over and over; split a psql "         \
	"script into a --setup that makes the data and a --script of just "        \
	"the statements to measure"

/* As in "postgres=# " */
#define PSQL_PROMPT "\\w+[-=][*!]?[#>] "

/* These add a hint to the error, if its message calls for one.  False. */
extern bool hint_for_setup(GError **error);
extern bool hint_for_script(GError **error);

#endif /* DRIVER_HINTS_H */
