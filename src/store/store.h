/*
 * store.h
 *	  The SQLite file that keeps every result and sample.
 *
 * A result travels as one JSON object, whose shape is in records.h.
 */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "store/records.h"

typedef struct Store Store;

extern Store *store_open(GError **error);
extern void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

/* The time and a few random digits: unique, and in order. */
extern char *store_new_id(void);

/* Stores a new result with its cells, and gives it its id, time and status. */
extern bool store_begin(Store *store, json_t *result, GError **error);

/* Stores a whole result from another store, under the id that it has. */
extern bool store_import(Store *store, const json_t *result, GError **error);

/* The tables that hold samples */
#define STORE_SAMPLES "sample"
#define STORE_EVIDENCE "evidence"

/* Stores a round's samples durably, all or none. */
extern bool store_add_samples(Store *store, const char *id, int cell,
							  const char *table, const json_t *samples,
							  GError **error);

/* A cell of a result, and where it is kept: nowhere yet, if "id" is NULL */
typedef struct StoredCell
{
	Store *store;
	const char *id;
	int number;
	json_t *record;
} StoredCell;

/* Stores the record as it now is, apart from its samples and evidence. */
extern bool store_update_cell(const StoredCell *cell, GError **error);

/* Stores further cells with no samples, all or none, numbered from "first". */
extern bool store_add_cells(Store *store, const char *id, int first,
							const json_t *cells, GError **error);

/*
 * Stores the record with those too, all or none.  Does nothing if the stored
 * cell has a "job" already.
 */
extern bool store_fill_cell(const StoredCell *cell, GError **error);

extern bool store_set_machine(Store *store, const char *id,
							  const json_t *machine, GError **error);

/* For a result that keeps its progress there */
extern bool store_set_definition(Store *store, const char *id,
								 const json_t *definition, GError **error);

/*
 * Marks a result complete, or interrupted or failed if there is a "cause", and
 * stores its definition again.
 */
extern bool store_finish(Store *store, const char *id, const json_t *definition,
						 const GError *cause, GError **error);

/* For a result that goes on: it is the latest again. */
extern bool store_make_latest(Store *store, const char *id, GError **error);

/*
 * Removes our results whose definitions have the fields of "like", but for the
 * latest so many.
 */
extern bool store_prune(Store *store, const json_t *like, int kept,
						GError **error);

/*
 * Stores a result that has no cells, and loads it; or if *error is set, as one
 * that ended in that way.  Takes over "machine".
 */
extern json_t *store_unmeasured(Store *store, const char *kind, json_t *machine,
								json_t *definition, GError **error);

/*
 * Our latest result whose definition has the fields of "like", or NULL.
 * "kind" may be NULL.
 */
extern bool store_load_latest(Store *store, const char *kind,
							  const json_t *like, json_t **result,
							  GError **error);

/* Loads the result whose id starts with "id", or the latest if it is NULL. */
extern json_t *store_load(Store *store, const char *id, GError **error);

/* Loads by a whole id, without evidence, details, or settings in effect. */
extern json_t *store_load_brief(Store *store, const char *id, GError **error);

/*
 * The latest results, newest first; all, if "limit" is 0.  Each is the summary
 * that "program" stored, if the result has not changed since, or else its id.
 */
extern json_t *store_list(Store *store, int limit, const char *program,
						  GError **error);

/*
 * Each of "entries" has an "entry" with its result's id and status, and the
 * number of "samples" behind it.  It is dropped if the result has moved on.
 */
extern bool store_put_summaries(Store *store, const char *program,
								const json_t *entries, GError **error);

#endif /* STORE_STORE_H */
