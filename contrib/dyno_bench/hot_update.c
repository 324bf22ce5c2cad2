/*
 * hot_update.c
 *	  dyno_bench.hot_update(): what HOT updates and page pruning are worth.
 */
#include "postgres.h"

#include "workers.h"

#define HOT_SETTING "dyno.hot_updates"
#define PRUNING_SETTING "dyno.page_pruning"

enum
{
	VARIANT_HOT,
	VARIANT_NO_HOT,
	VARIANT_NO_HOT_NO_PRUNING,
	NUM_VARIANTS
};

static const char *const variant_names[NUM_VARIANTS] = {
	[VARIANT_HOT] = "hot",
	[VARIANT_NO_HOT] = "no_hot",
	[VARIANT_NO_HOT_NO_PRUNING] = "no_hot_no_pruning",
};

typedef struct HotUpdate
{
	int scale;
	Length length;
	bool synchronous_commit;
} HotUpdate;

static bool
has_switches(void)
{
	return setting_exists(HOT_SETTING) && setting_exists(PRUNING_SETTING);
}

static void
set_switch(const char *name, bool on)
{
	setting_set_local(name, on ? "on" : "off");
}

static void
measure(void *arg, Sample *sample)
{
	const HotUpdate *options = arg;
	int variant = sample->cell->choice;
	int64 table_bytes;
	int64 index_bytes;

	/*
	 * No variant may inherit another's dead rows.  The checkpoint comes before
	 * the load, or full-page images would be most of a short sample's work.
	 */
	scratch_drop_all();
	bench_commit();
	sql_run("CHECKPOINT");
	bank_create(options->scale);
	bench_commit();
	table_bytes = bank_table_bytes();
	index_bytes = bank_index_bytes();

	/* Before 18, the small tables would be scanned, dead rows and all. */
	set_switch("enable_seqscan", false);
	set_switch("synchronous_commit", options->synchronous_commit);
	if (has_switches())
	{
		set_switch(HOT_SETTING, variant == VARIANT_HOT);
		set_switch(PRUNING_SETTING, variant != VARIANT_NO_HOT_NO_PRUNING);
	}
	workers_run(TASK_TRANSFER, options->scale, options->length, sample);

	sample->table_growth_bytes = bank_table_bytes() - table_bytes;
	sample->index_growth_bytes = bank_index_bytes() - index_bytes;
}

static void
add_possible_variants(Test *test, int workers)
{
	int count = has_switches() ? NUM_VARIANTS : 1;

	if (count < NUM_VARIANTS)
		ereport(
			NOTICE,
			(errmsg("measuring only \"hot\": the other variants need pg_dyno"),
			 errhint(NEEDS_PG_DYNO_HINT)));
	for (int variant = 0; variant < count; variant++)
		bench_add_cell(test, variant_names[variant], variant, workers);
}

static void
add_given_variants(Test *test, List *names, int workers)
{
	ListCell *lc;

	foreach(lc, names)
	{
		int variant = argument_choice(lfirst(lc), "variants", variant_names,
									  NUM_VARIANTS);

		if (variant != VARIANT_HOT && !has_switches())
			ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
							errmsg("variant \"%s\" needs pg_dyno",
								   variant_names[variant]),
							errhint(NEEDS_PG_DYNO_HINT)));
		bench_add_cell(test, variant_names[variant], variant, workers);
	}
}

PG_FUNCTION_INFO_V1(dyno_bench_hot_update);

Datum
dyno_bench_hot_update(PG_FUNCTION_ARGS)
{
	HotUpdate options;
	Test test = {.name = "hot_update", .measure = measure, .arg = &options};
	int workers;

	bench_check_caller(fcinfo);
	workers = argument_count(fcinfo, 1, "workers");
	workers_check_count(workers);
	options.scale = argument_count(fcinfo, 2, "scale");
	bank_check_scale(options.scale);
	options.length = argument_length(fcinfo, 3, "transactions");
	test.rounds = argument_count(fcinfo, 5, "rounds");
	argument_require(fcinfo, 6, "synchronous_commit");
	options.synchronous_commit = PG_GETARG_BOOL(6);

	if (PG_ARGISNULL(0))
		add_possible_variants(&test, workers);
	else
		add_given_variants(&test, argument_strings(fcinfo, 0, "variants"),
						   workers);

	test.arguments =
		psprintf("{\"scale\": %d, \"synchronous_commit\": %s}", options.scale,
				 options.synchronous_commit ? "true" : "false");
	bench_run(&test);
	PG_RETURN_VOID();
}
