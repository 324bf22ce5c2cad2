/*
 * differences.c
 *	  What differs between the sides in a cell's evidence, in order.
 *
 * The likeliest cause comes first: a changed plan.  Then come the mechanisms
 * that cost time, such as a lock, unless they surely cost too little; then the
 * functions where the time shows; and last the volumes that go with it.
 */
#include "explain/differences.h"

#include <math.h>

#include "analysis/counters.h"
#include "analysis/rounds.h"
#include "common/json.h"
#include "explain/plan_diff.h"
#include "explain/profile.h"
#include "explain/quantities.h"
#include "store/records.h"
#include "workload/metric_table.h"

/* For the functions together, and again for the counters together */
#define RISK 0.01

#define NOTABLE_CHANGE 0.05

/* For a time: of all that a transaction takes */
#define NOTABLE_SHARE 0.01

/* Of the largest cost, what a mechanism must be able to have, to lead */
#define LEADING_SHARE 0.25

/* Starts the names of the metrics that are made of the locks' counters. */
#define LOCK_PREFIX "lock "

typedef struct Ranking
{
	json_t *rounds; /* the evidence, as the samples of a cell */
	double alpha;	/* for each counter */
	double latency;
	bool is_job;
	bool counts_connecting; /* a fixed cost in every round, as under pgbench */
	json_t *found;
} Ranking;

static void
add_lock_metrics(json_t *metrics, const json_t *sample, json_t *locks)
{
	g_autoptr(json_t) own = counters_lock_seconds(sample);
	const char *lock;
	json_t *unused;

	json_object_foreach(locks, lock, unused)
	{
		g_autofree char *metric = g_strconcat(LOCK_PREFIX, lock, NULL);

		json_put_number(metrics, metric,
						json_number_value(json_object_get(own, lock)));
	}
}

/* The locks that were waited for, if both sides count their waits */
static json_t *
locks_in(const json_t *cell)
{
	json_t *locks = json_object();
	json_t *sample;
	size_t i;

	json_array_foreach(cell_get(cell, evidence), i, sample)
	{
		if (json_object_update_new(locks, counters_lock_seconds(sample)) != 0)
		{
			json_object_clear(locks);
			break;
		}
	}

	/* Their waits depend on hooks that the other locks do not need. */
	if (!counters_are_alike(cell))
	{
		json_object_del(locks, "BufferContent");
		json_object_del(locks, "ProcArray");
	}
	return locks;
}

static json_t *
rounds_with_more_metrics(const json_t *evidence, json_t *locks)
{
	json_t *samples = json_array();
	json_t *sample;
	size_t i;

	json_array_foreach(evidence, i, sample)
	{
		json_t *metrics = json_copy(sample_get(sample, metrics));

		add_lock_metrics(metrics, sample, locks);
		json_put_number(metrics, "index_insert_seconds",
						profile_within(sample, "ExecInsertIndexTuples") *
							metrics_get(metrics, transactions));
		json_array_append_new(samples,
							  json_pack("{s:O?, s:o?}", "side",
										json_object_get(sample, "side"),
										"metrics", metrics));
	}
	return json_pack("{s:o}", "samples", samples);
}

/* "order" is for sorting within a rank, largest first.  Takes over the item. */
static void
add(const Ranking *ranking, json_t *item, const char *kind, Rank rank,
	double order)
{
	json_put_text(item, "kind", kind);
	json_put_number(item, "rank", rank);
	json_put_number(item, "order", order);
	json_array_append_new(ranking->found, item);
}

static void
add_plans(const Ranking *ranking, const json_t *plans)
{
	const char *statement;
	json_t *a;

	json_object_foreach(json_array_get(plans, 0), statement, a)
	{
		const char *b = json_text_at(json_array_get(plans, 1), statement);
		json_t *change =
			b && json_is_string(a) ? plan_diff(json_string_value(a), b) : NULL;

		if (!change)
			continue;
		json_put_text(change, "name", statement);
		add(ranking, change, "plan", RANK_PLAN, 0);
	}
}

static void
add_functions(const Ranking *ranking, const json_t *cell)
{
	g_autoptr(json_t) changes = profile_changes(cell, RISK);
	json_t *change;
	size_t i;

	json_array_foreach(changes, i, change)
	{
		double size = fabs(json_number_at(change, "difference"));

		json_put_text(change, "unit", "seconds");
		json_put_number(change, "cost", size);
		add(ranking, json_incref(change), "function", RANK_FUNCTION, size);
	}
}

/* A difference that also shows per second is not an effect of speed. */
static bool
may_follow_from_speed(const Ranking *ranking, const char *metric,
					  double difference)
{
	g_autoptr(json_t) rate =
		rounds_difference_per(ranking->rounds, metric, "seconds", ALPHA);

	return !ranking->is_job &&
		   !(rounds_differ(rate, 0) &&
			 json_number_at(rate, "difference") * difference > 0);
}

static void
add_cost(const Ranking *ranking, json_t *change, const char *metric)
{
	g_autoptr(json_t) cost =
		rounds_difference_per(ranking->rounds, metric, "transactions", ALPHA);
	double sign = copysign(1, json_number_at(change, "difference"));

	json_put_number(change, "cost", sign * json_number_at(cost, "difference"));
	json_put_number(change, "most_cost",
					fmax(sign * json_number_at(cost, "low"),
						 sign * json_number_at(cost, "high")));
}

static void
add_quantity(const Ranking *ranking, const Quantity *quantity)
{
	g_autoptr(json_t) change = rounds_difference_per(
		ranking->rounds, quantity->metric, "transactions", ranking->alpha);
	double difference = json_number_at(change, "difference");
	double least = quantity->least > 0 ? quantity->least
									   : NOTABLE_SHARE * ranking->latency;
	double relative = fabs(difference) / fmax(json_number_at(change, "a"),
											  json_number_at(change, "b"));
	bool is_lock = quantity->rank == RANK_LOCK;
	bool doubtful;

	if (!rounds_differ(change, NOTABLE_CHANGE) || fabs(difference) < least)
		return;
	doubtful = (quantity->spreads || ranking->counts_connecting) &&
			   may_follow_from_speed(ranking, quantity->metric, difference);
	json_put_text(change, "name",
				  quantity->metric + (is_lock ? strlen(LOCK_PREFIX) : 0));
	json_put_text(change, "unit",
				  is_lock ? "seconds" : metric_named(quantity->metric).unit);
	if (quantity->cost)
		add_cost(ranking, change, quantity->cost);
	add(ranking, json_incref(change), is_lock ? "lock" : "counter",
		doubtful ? RANK_DOUBTFUL : quantity->rank,
		is_lock ? fabs(difference) : relative);
}

/* When clients queue for a CPU, any slowdown lengthens the waits for a lock. */
static void
add_locks(const Ranking *ranking, json_t *locks)
{
	const char *lock;
	json_t *unused;

	json_object_foreach(locks, lock, unused)
	{
		g_autofree char *metric = g_strconcat(LOCK_PREFIX, lock, NULL);

		add_quantity(ranking, &(Quantity){metric, .rank = RANK_LOCK,
										  .cost = metric, .spreads = true});
	}
}

/* Above 0 if B is surely slower in these rounds, below if faster, else 0 */
static double
added_time(const Ranking *ranking)
{
	g_autoptr(json_t) time = rounds_difference_per(ranking->rounds, "seconds",
												   "transactions", ALPHA);

	return rounds_differ(time, 0) ? json_number_at(time, "difference") : 0;
}

static void
demote(const Ranking *ranking)
{
	double added = added_time(ranking);
	double largest = 0;
	json_t *item;
	size_t i;

	json_array_foreach(ranking->found, i, item)
	{
		if (added * json_number_at(item, "difference") < 0 &&
			json_number_at(item, "rank") < RANK_CONTRARY)
			json_put_number(item, "rank", RANK_CONTRARY);
		if (json_number_at(item, "rank") < RANK_CONTRARY)
			largest = fmax(largest, json_number_at(item, "cost"));
	}
	json_array_foreach(ranking->found, i, item)
	{
		if (json_number_at(item, "most_cost") < LEADING_SHARE * largest &&
			json_number_at(item, "rank") < RANK_VOLUME)
			json_put_number(item, "rank", RANK_VOLUME);
	}
}

static json_t *
in_order(const json_t *found)
{
	g_autoptr(json_t) sorted =
		json_largest(found, "order", json_array_size(found));
	json_t *ordered = json_array();
	json_t *item;
	size_t i;

	for (Rank rank = RANK_PLAN; rank <= RANK_DOUBTFUL; rank++)
		json_array_foreach(sorted, i, item)
		{
			if (json_number_at(item, "rank") != rank)
				continue;
			json_object_set_new(item, "contrary",
								json_boolean(rank == RANK_CONTRARY));
			json_object_set_new(item, "doubtful",
								json_boolean(rank == RANK_DOUBTFUL));
			for (const char *const *key =
					 (const char *const[]){"rank", "order", "cost", "most_cost",
										   NULL};
				 *key; key++)
				json_object_del(item, *key);
			json_array_append(ordered, item);
		}
	return ordered;
}

json_t *
differences_of(const json_t *cell)
{
	const json_t *evidence = cell_get(cell, evidence);
	g_autoptr(json_t) locks = locks_in(cell);
	g_autoptr(json_t) rounds = rounds_with_more_metrics(evidence, locks);
	g_autoptr(json_t) found = json_array();
	double clients = cell_get(cell, clients);
	size_t counters = quantity_count + json_object_size(locks);
	const Ranking ranking = {
		.rounds = rounds,
		.alpha = RISK / (double) counters,
		.latency = clients / fmin(rounds_mean(rounds, 0, METRIC(tps)),
								  rounds_mean(rounds, 1, METRIC(tps))),
		.is_job = fmax(rounds_mean(rounds, 0, METRIC(transactions)),
					   rounds_mean(rounds, 1, METRIC(transactions))) == clients,
		.counts_connecting = streq(cell_get(cell, driver), "pgbench"),
		.found = found};

	add_plans(&ranking, cell_get(cell, plans));
	if (profile_exists(cell))
		add_functions(&ranking, cell);
	for (size_t i = 0; i < quantity_count; i++)
		add_quantity(&ranking, &quantities[i]);
	add_locks(&ranking, locks);
	demote(&ranking);
	return in_order(found);
}
