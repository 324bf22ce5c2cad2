/*
 * scripts.h
 *	  Batches of queries from upstream's regression scripts, and from the suite.
 */
#ifndef SEARCH_SCRIPTS_H
#define SEARCH_SCRIPTS_H

#include "build/spec.h"

typedef struct Scripts Scripts;

/*
 * Reads the scripts of a build's own source, or else of the pinned release that
 * is nearest below it.  If they cannot be had, it has only the suite's.
 */
extern Scripts *scripts_read(const Build *build, const FetchOptions *options,
							 GError **error);
extern void scripts_free(Scripts *scripts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scripts, scripts_free)

/* Whose regression scripts they are, or NULL if there are none */
extern const char *scripts_source(const Scripts *scripts);

extern guint scripts_count(const Scripts *scripts);

/* A CaseRecord with "queries", whose tables have only the script's own rows */
extern json_t *scripts_batch(const Scripts *scripts, guint number);

#endif /* SEARCH_SCRIPTS_H */
