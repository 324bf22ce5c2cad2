/*
 * hunks.h
 *	  What "git apply" and GNU patch say of a patch's hunks.
 */
#ifndef SOURCE_HUNKS_H
#define SOURCE_HUNKS_H

#include "common/base.h"

/* Lists those that moved, and names the worst: "exact", "offset" or "fuzz". */
extern const char *hunks_moved(const char *output, json_t *moved);

/* The lines that tell why a patch did not apply */
extern char *hunks_refused(const char *output);

#endif /* SOURCE_HUNKS_H */
