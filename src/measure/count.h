/*
 * count.h
 *	  Counting the instructions of one server, once.
 */
#ifndef MEASURE_COUNT_H
#define MEASURE_COUNT_H

#include "common/record.h"
#include "measure/workspace.h"

/* What count_side() returns, and what the cache of counts holds */
typedef struct CountRecord
{
	double transactions; /* that were counted */
	json_t *profile;	 /* a CountProfile; only callgrind's has functions */

	/* Only in the first repeat */
	json_t *metrics; /* from a run with no counter */
	json_t *digests; /* of the rows that were returned */
	json_t *server;	 /* see cell_run_describe_server() */
} CountRecord;

#define count_get(count, field) RECORD_GET(CountRecord, count, field)
#define count_put(count, field, value)                                         \
	RECORD_PUT(CountRecord, count, field, value)

/*
 * Prepares new data for a cell's only side, and counts the method's number of
 * transactions.  If that is 0, it depends on how much one transaction costs.
 */
extern json_t *count_side(const Workspace *workspace, const Cell *cell,
						  const Method *method, GError **error);

#endif /* MEASURE_COUNT_H */
