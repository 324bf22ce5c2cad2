/*
 * promising.c
 *	  Statements that are no leads yet, but may become one if they are varied.
 */
#include "search/promising.h"

#include <math.h>

#include "common/json.h"

#define MOST_SLOWEST 30

/* So a slowdown that was noise, or that cannot be made larger, fades. */
#define KEPT_PER_DRAW 0.8

struct Promising
{
	GArray *slowest;   /* of Candidate, scored by the logarithm of a slowdown */
	GArray *busiest;   /* of Candidate, scored by the rate of passes */
	json_t *positions; /* in those, by key */
};

static void
candidate_clear(void *candidate)
{
	g_free(((Candidate *) candidate)->query);
}

Promising *
promising_new(void)
{
	Promising *promising = g_new(Promising, 1);

	*promising =
		(Promising){g_array_new(FALSE, TRUE, sizeof(Candidate)),
					g_array_new(FALSE, TRUE, sizeof(Candidate)), json_object()};
	g_array_set_clear_func(promising->slowest, candidate_clear);
	g_array_set_clear_func(promising->busiest, candidate_clear);
	return promising;
}

void
promising_free(Promising *promising)
{
	g_array_unref(promising->slowest);
	g_array_unref(promising->busiest);
	json_decref(promising->positions);
	g_free(promising);
}

/* The array grows if it has no such position yet. */
static void
put_if_better(GArray *candidates, guint position, const char *query,
			  Source source, double score)
{
	Candidate *old;

	g_array_set_size(candidates, MAX(candidates->len, position + 1));
	old = &g_array_index(candidates, Candidate, position);
	if (old->query && score <= old->score)
		return;
	g_free(old->query);
	*old = (Candidate){g_strdup(query), source, score};
}

void
promising_note_slowdown(Promising *promising, const char *query, Source source,
						double slowdown)
{
	const GArray *slowest = promising->slowest;
	const Candidate *each = (const Candidate *) slowest->data;
	guint least = 0;
	guint position;

	for (position = 0;
		 position < slowest->len && !streq(each[position].query, query);
		 position++)
		if (each[position].score < each[least].score)
			least = position;
	put_if_better(promising->slowest,
				  position < MOST_SLOWEST ? position : least, query, source,
				  log(slowdown));
}

/* Mutations make a statement longer, and would pile up if that cost nothing. */
void
promising_note_passes(Promising *promising, const char *query, Source source,
					  const char *key, double rate)
{
	if (!json_object_get(promising->positions, key))
		json_put_number(promising->positions, key, promising->busiest->len);
	put_if_better(promising->busiest,
				  (guint) json_number_at(promising->positions, key), query,
				  source, rate / (double) strlen(query));
}

bool
promising_is_empty(const Promising *promising)
{
	return promising->slowest->len + promising->busiest->len == 0;
}

static Candidate *
draw_any(const GArray *candidates, GRand *random)
{
	return &g_array_index(candidates, Candidate,
						  g_rand_int_range(random, 0, (int) candidates->len));
}

const Candidate *
promising_draw(Promising *promising, GRand *random)
{
	Candidate *one;
	Candidate *other;

	if (promising->busiest->len > 0 &&
		(promising->slowest->len == 0 || g_rand_boolean(random)))
	{
		one = draw_any(promising->busiest, random);
		other = draw_any(promising->busiest, random);
		return strlen(other->query) < strlen(one->query) ? other : one;
	}

	one = draw_any(promising->slowest, random);
	other = draw_any(promising->slowest, random);
	one = other->score > one->score ? other : one;
	one->score *= KEPT_PER_DRAW;
	return one;
}
