/*
 * variation.c
 *	  Batches that try a promising statement again, mutated or on other data.
 */
#include "search/variation.h"

#include "common/text.h"
#include "search/batch.h"
#include "search/constructs.h"
#include "search/mutate.h"
#include "search/setup_cuts.h"

/* One in so many keeps the data on which the statement was promising. */
#define ONE_SAME_DATA_IN 5

#define MUTANTS_ON_SAME_DATA 12
#define MUTANTS_ON_OTHER_DATA 1
#define MOST_MUTATIONS 3

/* The most of the screen's time that goes to promising statements */
#define PROMISING_SHARE 0.15
#define PROMISING_SHARE_OF_PATCH 0.4

/* A "*" or a mutation may stand for one of these. */
#define COMMON_COLUMNS "^(id|a|b|s)$"

bool
variation_is_due(const Searcher *searcher)
{
	double share = searcher->steering == STEERING_NONE
					   ? PROMISING_SHARE
					   : PROMISING_SHARE_OF_PATCH;

	return !promising_is_empty(searcher->promising) &&
		   json_number_at(searcher->tried, "varying_seconds") <
			   share * json_number_at(searcher->tried, "screening_seconds");
}

/* Loading takes most of the time of a batch that has few statements. */
static void
cut_setup_for(json_t *batch, const char *query)
{
	g_autoptr(json_t) spare = NULL;
	const char *column;
	json_t *unused;

	case_put(batch, query, query);
	setup_cut_unnamed(batch);
	spare = setup_spare_columns(batch);
	json_object_foreach(spare, column, unused)
		if (!text_matches(COMMON_COLUMNS, column))
			setup_cut_column(batch, column);
}

/* Those of a batch that make the same calls, but with other constants */
static json_t *
queries_like(const json_t *batch, const char *query)
{
	g_autoptr(json_t) wanted = constructs_of(query, NULL, true);
	json_t *alike = json_array();
	json_t *other;
	size_t i;

	json_array_foreach(case_get(batch, queries), i, other)
	{
		g_autoptr(json_t) constructs =
			constructs_of(json_string_value(other), NULL, true);

		if (json_equal(constructs, wanted))
			json_array_append(alike, other);
	}
	return alike;
}

static void
add_mutant(json_t *batch, const char *query, const json_t *grammar,
		   GRand *random)
{
	g_autofree char *mutant = mutate(query, grammar, random);

	for (int more = g_rand_int_range(random, 0, MOST_MUTATIONS);
		 mutant && more > 0; more--)
	{
		g_autofree char *earlier = mutant;

		mutant = mutate(earlier, grammar, random);
	}
	if (mutant)
		json_append_at(batch, "queries", json_string(mutant));
}

json_t *
variation_next(Searcher *searcher, Source *source, GError **error)
{
	g_autoptr(GRand) random = g_rand_new_with_seed_array(
		(guint32[]){searcher->search->seed,
					(guint32) json_number_at(searcher->tried, "batches"), 1},
		3);
	const Candidate *candidate = promising_draw(searcher->promising, random);
	bool has_same_data = g_rand_int_range(random, 0, ONE_SAME_DATA_IN) == 0;
	int mutants = has_same_data ? MUTANTS_ON_SAME_DATA : MUTANTS_ON_OTHER_DATA;
	json_t *batch;

	*source = candidate->source;
	if (!has_same_data)
		source->number = g_rand_int(random);
	if (!(batch = batch_draw(searcher, *source, 0, error)))
		return NULL;
	case_put(batch, rows, SMALL_ROWS);
	case_put(batch, runs_all, true);
	case_put(batch, queries,
			 source->kind == SOURCE_CALLS && !has_same_data
				 ? queries_like(batch, candidate->query)
				 : json_array());
	if (source->kind == SOURCE_GRAMMAR)
		cut_setup_for(batch, candidate->query);
	json_append_at(batch, "queries", json_string(candidate->query));
	for (int i = 0; i < mutants; i++)
		add_mutant(batch, candidate->query, searcher->grammar, random);
	return batch;
}
