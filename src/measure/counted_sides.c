/*
 * counted_sides.c
 *	  The sides of a cell as they are counted, and their counts as samples.
 */
#include "measure/counted_sides.h"

#include "collect/callgrind.h"
#include "measure/count.h"
#include "measure/count_diff.h"
#include "workload/metric_table.h"

/*
 * These stop the background work that runs on timers.  The workload's and the
 * user's settings take precedence.
 */
static const char *const quiet_settings[][2] = {
	{"autovacuum", "off"},		  {"bgwriter_lru_maxpages", "0"},
	{"checkpoint_timeout", "1d"}, {"fsync", "off"},
	{"io_method", "sync"},		  {"max_logical_replication_workers", "0"},
	{"max_wal_size", "1TB"},	  {"wal_writer_delay", "10s"}};

static void
add_quiet_settings(const Cell *cell, Side *side)
{
	const char *known = build_settings(side->build);
	g_autoptr(json_t) quiet = json_object();

	for (size_t i = 0; known && i < G_N_ELEMENTS(quiet_settings); i++)
	{
		g_autofree char *start =
			g_strconcat("\n", quiet_settings[i][0], "\t", NULL);

		if (strstr(known, start))
			json_put_text(quiet, quiet_settings[i][0], quiet_settings[i][1]);
	}
	side->base_settings = json_copy(side->base_settings);
	side->settings = json_copy(side->settings);
	json_object_update_missing(side->base_settings, quiet);
	json_object_update_missing(side->settings, quiet);

	/*
	 * After an asynchronous commit, hint bits wait for the WAL writer's timer.
	 * The setting is kept only if it is what the sides are compared on.
	 */
	if (streq(json_text_at(cell->sides[0].settings, "synchronous_commit"),
			  "off") &&
		streq(json_text_at(cell->sides[cell->nsides - 1].settings,
						   "synchronous_commit"),
			  "off"))
		json_put_text(side->settings, "synchronous_commit", "on");
}

CountedSides
counted_sides_of(const Workspace *workspace, const Cell *cell,
				 const Method *method)
{
	CountedSides sides = {.count = cell->nsides};

	for (int i = 0; i < cell->nsides; i++)
	{
		sides.each[i] = (CountedSide){.workspace = workspace,
									  .number = i,
									  .cell = cell_side_alone(cell, i),
									  .method = *method};
		add_quiet_settings(cell, &sides.each[i].cell.sides[0]);
	}
	return sides;
}

void
counted_sides_clear(CountedSides *sides)
{
	for (int i = 0; i < sides->count; i++)
	{
		json_decref(sides->each[i].cell.sides[0].base_settings);
		json_decref(sides->each[i].cell.sides[0].settings);
		json_decref(sides->each[i].count);
	}
}

int
counted_sides_agree(CountedSides *sides)
{
	double fewest = G_MAXINT;

	for (int i = 0; i < sides->count; i++)
		fewest = MIN(fewest, count_get(sides->each[i].count, transactions));
	for (int i = 0; i < sides->count; i++)
	{
		sides->each[i].method.transactions = (int) fewest;
		if (count_get(sides->each[i].count, transactions) != fewest)
			g_clear_pointer(&sides->each[i].count, json_decref);
	}
	return (int) fewest;
}

static json_t *
sample_of(const CountedSide *side)
{
	const json_t *profile = count_get(side->count, profile);
	double transactions = count_get(side->count, transactions);
	json_t *metrics = json_object();
	json_t *details = json_pack("{s:b}", "cached", side->was_cached);

	json_object_update(metrics, count_get(side->count, metrics));
	metrics_put(metrics, transactions, transactions);
	metrics_put(metrics, instructions,
				profile_get(profile, instructions) / transactions);
	metrics_put(metrics, system_calls_per_transaction,
				profile_get(profile, system_calls) / transactions);
	json_copy_fields(details, side->count, ARGV("digests", "server"));
	json_copy_fields(details, profile, ARGV("functions", "processes"));
	return json_pack("{s:i, s:o, s:o}", "side", side->number, "metrics",
					 metrics, "details", details);
}

json_t *
counted_sides_samples(const CountedSides *sides, const Cell *cell)
{
	const Method *method = &sides->each[0].method;
	json_t *samples = json_array();

	for (int i = 0; i < sides->count; i++)
		json_array_append_new(samples, sample_of(&sides->each[i]));
	if (method->repeat == 1 && method->counter == COUNTER_CALLGRIND)
		json_object_update_new(
			json_object_get(json_array_get(samples, 1), "details"),
			count_diff(cell, count_get(sides->each[0].count, profile),
					   count_get(sides->each[1].count, profile)));
	return samples;
}
