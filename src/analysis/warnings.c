/*
 * warnings.c
 *	  The warnings of a result: reasons to doubt its verdicts.
 */
#include "analysis/warnings.h"

#include <math.h>

#include "analysis/comparison.h"
#include "analysis/counters.h"
#include "analysis/counts.h"
#include "analysis/defaults.h"
#include "analysis/nodes.h"
#include "analysis/rounds.h"
#include "common/json.h"
#include "common/text.h"
#include "store/elapsed.h"
#include "store/records.h"
#include "workload/metric_table.h"

#define SATURATED_DRIVER 0.5
#define BUSY_MACHINE 0.15
#define WAITING_FOR_DISK 0.01

/* A server is behind if it has done this share of so many arrivals, or less. */
#define BEHIND_SCHEDULE 0.9
#define ENOUGH_ARRIVALS 1000

/* The last round starts if it is expected to fit, and may then not quite. */
#define NOTABLE_OVERRUN 1.25

/* The first warning of a kind speaks for all cells and sides. */
G_GNUC_PRINTF(3, 4)
static void
warn(json_t *warnings, const char *kind, const char *format, ...)
{
	g_autofree char *text = NULL;
	json_t *warning;
	va_list args;
	size_t i;

	json_array_foreach(warnings, i, warning)
	{
		if (streq(json_text_at(warning, "kind"), kind))
			return;
	}
	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	warning = json_pack("{s:s}", "kind", kind);
	json_put_text(warning, "text", text);
	json_array_append_new(warnings, warning);
}

/* Notes that a warning of this kind is about one more build or cell. */
static void
add_subject(json_t *subjects, const char *kind, const char *name)
{
	if (!json_object_get(subjects, kind))
		json_object_set_new(subjects, kind, json_object());
	json_object_set_new(json_object_get(subjects, kind), name, json_true());
}

/* Each of these warnings ends with the list of all that it is about. */
static void
warn_of_subjects(json_t *warnings, json_t *subjects)
{
	static const char *const leads[][2] = {
		{"results",
		 "A read-only workload returned different rows on A and B in"},
		{"failures", "Some transactions ended in a serialization failure or a "
					 "deadlock, and do not count toward TPS, in"},
		{"skipped", "Transactions that were already over --latency-limit were "
					"skipped, and the latencies leave them out, in"},
		{"tail",
		 "The verdict is on the median latency, but the mean differs in "
		 "a way that the median does not. Use --metric mean_ms or "
		 "p99_ms for"},
		{"behind", "A server did not keep up with --rate, so its latency "
				   "depends on the length of a round, in"},
		{"together",
		 "The queries were measured together, so a change in a short "
		 "one may be hidden. \"pgdyno compare --queries\" gives each "
		 "a verdict. This concerns"},
		{"shell", "The commands of \\shell ran the base's client programs on "
				  "both sides, since the patched ones may run only in the "
				  "sandbox. Use --program to measure those. This concerns"},
		{"extension",
		 "Extensions are not relinked, so a change of a few percent may be due "
		 "to code layout alone in"},
		{"assertions",
		 "Assertions distort performance, and they are enabled in"},
		{"unoptimised", "Compiling without optimisation distorts performance, "
						"and it was done for"},
		{"layout", "A change of a few percent may be due to code layout alone. "
				   "To average that out, pgdyno relinks a server in each "
				   "round, but it did not relink"}};

	for (size_t i = 0; i < G_N_ELEMENTS(leads); i++)
	{
		g_autoptr(GString) list = g_string_new(NULL);
		const char *name;
		json_t *unused;

		json_object_foreach(json_object_get(subjects, leads[i][0]), name,
							unused)
			g_string_append_printf(list, "%s%s", list->len ? "; " : "", name);
		if (list->len > 0)
			warn(warnings, leads[i][0], "%s %s.", leads[i][1], list->str);
	}
}

static const json_t *
side_field(const json_t *cell, int side, const char *field)
{
	return json_object_get(json_array_get(cell_get(cell, sides), side), field);
}

static const json_t *
first_details(const json_t *cell, int side)
{
	return json_object_get(json_array_get(cell_get(cell, samples), side),
						   "details");
}

/* The last -O option wins. */
static bool
is_unoptimised(const json_t *build)
{
	const char *cflags = json_text_at(build, "cflags");
	g_autofree char *spaced = g_strconcat(" ", cflags, NULL);
	const char *last = g_strrstr(spaced, " -O");

	return cflags && (!last || g_str_has_prefix(last, " -O0") ||
					  g_str_has_prefix(last, " -Og"));
}

static bool
is_behind_schedule(const json_t *cell, int side)
{
	const char *rate = json_text_at(
		json_object_get(cell_get(cell, workload), "options"), "rate");
	double arrivals = (rate ? g_ascii_strtod(rate, NULL) : 0) *
					  rounds_total(cell, side, METRIC(seconds));

	return arrivals >= ENOUGH_ARRIVALS &&
		   rounds_total(cell, side, METRIC(transactions)) +
				   rounds_total(cell, side, METRIC(failed_transactions)) +
				   rounds_total(cell, side, METRIC(skipped_transactions)) <
			   BEHIND_SCHEDULE * arrivals;
}

static void
check_side(json_t *warnings, json_t *subjects, const json_t *cell, int side)
{
	const json_t *build = side_field(cell, side, "build");
	const char *spec = json_text_at(build, "spec");
	double driver = rounds_mean(cell, side, METRIC(driver_share));
	double others = rounds_mean(cell, side, METRIC(other_load_share));

	if (streq(json_text_at(side_field(cell, side, "in_effect"),
						   "debug_assertions"),
			  "on"))
		add_subject(subjects, "assertions", spec);
	if (is_unoptimised(build))
		add_subject(subjects, "unoptimised", spec);
	if (rounds_total(cell, side, METRIC(failed_transactions)) > 0)
		add_subject(subjects, "failures", cell_get(cell, label));
	if (rounds_total(cell, side, METRIC(skipped_transactions)) > 0)
		add_subject(subjects, "skipped", cell_get(cell, label));
	if (is_behind_schedule(cell, side))
		add_subject(subjects, "behind", cell_get(cell, label));
	if (driver > SATURATED_DRIVER)
		warn(warnings, "driver",
			 "The load driver was busy for %.0f%% of the time, so a change in "
			 "the server's speed looks smaller than it is. Use statements that "
			 "do more work.",
			 100 * driver);
	if (cell_get(cell, pin) && first_details(cell, side) &&
		json_array_size(json_object_get(first_details(cell, side), "cpus")) ==
			0)
		warn(warnings, "unpinned",
			 "Backends could not be pinned to CPUs, which adds noise. Root "
			 "needs CAP_SYS_NICE for that; an ordinary user needs nothing.");
	if (others > BUSY_MACHINE)
		warn(warnings, "load",
			 "Other programs used %.0f%% of the machine's CPU time.",
			 100 * others);
}

static const char *
spec_of(const json_t *cell, int side)
{
	return json_text_at(side_field(cell, side, "build"), "spec");
}

static void
check_compilers(json_t *warnings, const json_t *cell)
{
	const char *a = json_string_value(side_field(cell, 0, "compiler"));
	const char *b = json_string_value(side_field(cell, 1, "compiler"));

	if (a && b && !streq(a, b))
		warn(warnings, "compiler",
			 "The builds come from different compilers, which alone can change "
			 "speed by a few percent: %s from %s, and %s from %s.",
			 spec_of(cell, 0), a, spec_of(cell, 1), b);
}

/* The options of configure and the compiler, less paths and warning flags */
static json_t *
build_options(const json_t *build)
{
	json_t *options = json_object();

	for (const char *const *fact = ARGV("configure", "cflags"); *fact; fact++)
	{
		g_auto(GStrv) words = NULL;

		if (!json_text_at(build, *fact) ||
			!g_shell_parse_argv(json_text_at(build, *fact), NULL, &words, NULL))
			continue;
		for (char **word = words; *word; word++)
			if (text_matches("^-[^W/][^/]*$", *word))
				json_object_set_new(options, *word, json_true());
	}
	return options;
}

/* NULL for a build that is not ours */
static const char *
build_system_of(const json_t *build)
{
	const json_t *recipe = json_object_get(build, "recipe");
	const char *name = json_text_at(recipe, "build_system");

	return name || !recipe ? name : "autoconf";
}

static void
check_build_options(json_t *warnings, const json_t *cell)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const char *a = build_system_of(side_field(cell, 0, "build"));
	const char *b = build_system_of(side_field(cell, 1, "build"));

	/* Their options would differ throughout, and say nothing more. */
	if (a && b && !streq(a, b))
	{
		warn(warnings, "configure",
			 "The builds come from different build systems, whose compiler "
			 "flags differ: %s from %s, and %s from %s.",
			 spec_of(cell, 0), a, spec_of(cell, 1), b);
		return;
	}
	for (int side = 0; side < 2; side++)
	{
		g_autoptr(json_t) own = build_options(side_field(cell, side, "build"));
		g_autoptr(json_t) others =
			build_options(side_field(cell, 1 - side, "build"));
		g_autoptr(GString) only = g_string_new(NULL);
		const char *option;
		json_t *unused;

		/* A build with no pg_config cannot say how it was made. */
		if (json_object_size(others) == 0)
			return;
		json_object_foreach(own, option, unused)
		{
			if (!json_object_get(others, option))
				g_string_append_printf(only, " %s", option);
		}
		if (only->len > 0)
			g_string_append_printf(text, " Only %s has%s.", spec_of(cell, side),
								   only->str);
	}
	if (text->len > 0)
		warn(warnings, "configure",
			 "The builds were made with different options.%s", text->str);
}

/* A disk's stalls are long and few, so no length of slice evens them out. */
static void
check_commits(json_t *warnings, const json_t *cell)
{
	const json_t *in_effect = side_field(cell, 0, "in_effect");

	/* With a synchronous standby, the waiting is what is measured. */
	if (text_matches(".", json_text_at(in_effect, "synchronous_standby_names")))
		return;
	if (rounds_total(cell, 0, METRIC(write_transactions)) > 0 &&
		rounds_mean(cell, 0, METRIC(io_wait_share)) > WAITING_FOR_DISK &&
		!streq(json_text_at(in_effect, "synchronous_commit"), "off"))
		warn(
			warnings, "commits",
			"Commits wait for the disk, which adds noise. Unless the change is "
			"about flushing WAL, --set synchronous_commit=off gives a verdict "
			"sooner.");
}

/* Each sample has digests of the rows of one client's first transactions. */
static bool
results_differ(const json_t *cell)
{
	const json_t *a = json_object_get(first_details(cell, 0), "digests");
	const json_t *b = json_object_get(first_details(cell, 1), "digests");

	if (rounds_total(cell, 0, METRIC(write_transactions)) +
			rounds_total(cell, 1, METRIC(write_transactions)) >
		0)
		return false;
	for (size_t i = 0; i < MIN(json_array_size(a), json_array_size(b)); i++)
		if (!json_equal(json_array_get(a, i), json_array_get(b, i)))
			return true;
	return false;
}

/* With several Bs, each may differ from A in its own way. */
static void
check_builds(json_t *warnings, const json_t *cell)
{
	const char *name =
		json_string_value(json_array_get(cell_get(cell, names), 1));
	json_t *own = cell_has(cell, rival) ? json_array() : json_incref(warnings);
	g_autofree char *defaults =
		defaults_describe(cell, cell_has(cell, rival) ? name : "B");
	json_t *warning;
	size_t i;

	check_compilers(own, cell);
	check_build_options(own, cell);
	if (defaults)
		warn(own, "defaults", "%s", defaults);
	json_array_foreach(own, i, warning)
	{
		bool is_known = false;

		for (size_t j = 0; j < json_array_size(warnings); j++)
			is_known |= json_equal(warning, json_array_get(warnings, j));
		if (!is_known)
			json_array_append(warnings, warning);
	}
	json_decref(own);
}

/* Two values that are both missing are equal too. */
static bool
are_equal(const json_t *a, const json_t *b)
{
	return a == b || json_equal(a, b);
}

static void
check_pair(json_t *warnings, json_t *subjects, const json_t *cell)
{
	const json_t *extensions[] = {
		json_object_get(side_field(cell, 0, "build"), "extensions"),
		json_object_get(side_field(cell, 1, "build"), "extensions")};
	bool same_extensions = are_equal(extensions[0], extensions[1]);
	bool same_build =
		streq(json_text_at(side_field(cell, 0, "build"), "prefix"),
			  json_text_at(side_field(cell, 1, "build"), "prefix"));

	check_builds(warnings, cell);
	if (cell_get(cell, pair) && streq(cell_get(cell, timed), "query") &&
		json_object_get(json_object_get(cell_get(cell, workload), "options"),
						"in_turn"))
		add_subject(subjects, "together", cell_get(cell, label));
	if (cell_get(cell, borrows_clients))
		add_subject(subjects, "shell", cell_get(cell, label));
	if (extensions[0] && extensions[1] && !same_extensions &&
		!cell_get(cell, counter))
		add_subject(subjects, "extension", cell_get(cell, label));
	check_commits(warnings, cell);
	if (results_differ(cell))
		add_subject(subjects, "results", cell_get(cell, label));
	if (same_build && !cell_get(cell, pair) && !side_field(cell, 0, "kernel") &&
		!side_field(cell, 0, "prepare") && same_extensions &&
		are_equal(side_field(cell, 0, "initdb_args"),
				  side_field(cell, 1, "initdb_args")) &&
		json_equal(side_field(cell, 0, "settings"),
				   side_field(cell, 1, "settings")))
		warn(warnings, "identical",
			 "A and %s are the same build with the same settings. To change "
			 "only B, use --patch-b or --set-b.",
			 cell_has(cell, rival)
				 ? json_string_value(json_array_get(cell_get(cell, names), 1))
				 : "B");
	for (int side = 0; side < 2 && !same_build; side++)
		if (json_is_null(json_object_get(first_details(cell, side), "layout")))
			add_subject(subjects, "layout",
						json_text_at(side_field(cell, side, "build"), "spec"));
}

/* Each cell gets a warning of its own, since each names other functions. */
static void
check_repeats(json_t *warnings, const json_t *cell)
{
	g_autoptr(json_t) counts = counts_summarise(cell);
	g_autofree char *how = counts_describe_unsteady(counts);

	if (*how)
		json_array_append_new(
			warnings,
			json_pack("{s:s, s:o}", "kind", "unsteady", "text",
					  json_sprintf(
						  "The counts of %s do not repeat. %s The usual causes "
						  "are a plan that depends on ANALYZE's sample, random "
						  "data, timers and parallel workers.",
						  cell_get(cell, label), how)));
}

/* The median is blind to a stall that delays under half of the transactions. */
static void
check_mean_latency(json_t *subjects, const json_t *result, const json_t *cell)
{
	Estimate median;
	Estimate mean;

	if (!streq(metric_of_definition(result_get(result, plan)).name,
			   METRIC(p50_ms)))
		return;
	median = comparison_by(result, cell, METRIC(p50_ms));
	mean = comparison_by(result, cell, METRIC(mean_ms));
	if ((mean.high < 1 && !(median.high < 1)) ||
		(mean.low > 1 && !(median.low > 1)))
		add_subject(subjects, "tail", cell_get(cell, label));
}

/* The steps of a search have too few rounds to tell, and decide nothing. */
static void
check_bisect_background(json_t *warnings, const json_t *result,
						const json_t *cell)
{
	const json_t *pair = cell_get(cell, pair);
	double share;
	g_autofree char *more = NULL;
	g_autofree char *less = NULL;
	g_autofree char *text = NULL;

	if (!text_matches("^(ends|confirm)$", json_text_at(pair, "purpose")) ||
		(share = comparison_background(result, cell)) == 0)
		return;
	more = text_short_id(json_text_at(pair, share > 0 ? "b" : "a"));
	less = text_short_id(json_text_at(pair, share > 0 ? "a" : "b"));
	warn(warnings, "background", "%s",
		 text = comparison_describe_background(share, cell_get(cell, steady),
											   more, less));
}

static void
check_checkpoints(json_t *warnings, const json_t *cell)
{
	if (cell_get(cell, hastened))
		warn(warnings, "checkpoints",
			 "To be interleaved, checkpoints ran at full speed, with "
			 "checkpoint_completion_target=0. "
			 "A change in how they are spread out was therefore not measured; "
			 "--method whole includes that.");
}

static void
check_budget(json_t *warnings, const json_t *result)
{
	double budget = json_number_at(result_get(result, plan), "budget");
	g_autofree char *given = NULL;
	g_autofree char *taken = NULL;
	double spent = 0;
	json_t *cell;
	size_t i;

	json_array_foreach(result_get(result, cells), i, cell)
		spent += elapsed_of(cell).seconds;
	if (!(spent > NOTABLE_OVERRUN * budget))
		return;
	given = text_duration(budget);
	taken = text_duration(spent);
	warn(warnings, "budget",
		 "The rounds took %s, because the budget of %s was too short for the "
		 "minimum number of rounds.",
		 taken, given);
}

/* A definition with a "rule" says what each total was divided by. */
static void
check_totals(json_t *warnings, const json_t *result)
{
	const json_t *definition = result_get(result, plan);
	Metric metric = metric_of_definition(definition);

	if (!json_object_get(definition, "rule") && metric_named(metric.name).per)
		warn(warnings, "totals",
			 "An earlier pgdyno compared each round's total of %s, which falls "
			 "when a server gets slower, so the verdicts may be wrong. "
			 "\"pgdyno bisect --resume %s\" judges the same rounds correctly.",
			 metric.name, result_get(result, id));
}

static void
check_incidents(json_t *warnings, const json_t *result)
{
	g_autoptr(json_t) all = json_array();
	json_t *cell;
	size_t i;

	json_array_foreach(result_get(result, cells), i, cell)
		json_array_extend(all, cell_get(cell, incidents));
	if (json_array_size(all) > 0)
		warn(warnings, "incidents",
			 "Measuring was interrupted %zu time%s, and the interrupted round "
			 "was run again. The first time, %s.",
			 json_array_size(all), plural((double) json_array_size(all)),
			 json_string_value(json_array_get(all, 0)));
}

static void
check_nodes(json_t *warnings, const json_t *result)
{
	g_autoptr(GString) apart = g_string_new(NULL);
	json_t *cell;
	size_t i;

	if (json_is_true(json_object_get(result_get(result, machine), "emulated")))
		warn(warnings, "emulated",
			 "The machine is emulated in software. Its times and rates are "
			 "meaningless; only counts hold.");
	json_array_foreach(result_get(result, cells), i, cell)
	{
		if (nodes_cell_is_apart(result, cell))
			g_string_append_printf(apart, "%s%s (%s)", apart->len ? "; " : "",
								   cell_get(cell, label),
								   json_text_at(cell_get(cell, job), "node"));
	}
	if (apart->len > 0)
		warn(warnings, "nodes",
			 "These cells ran on a different kind of node from the rest, so "
			 "they are left out of curves and findings: %s. To use only one "
			 "kind of node, give --slurm=--constraint=...",
			 apart->str);
}

/* Workloads with the same need share a sentence. */
static void
check_skipped(json_t *warnings, const json_t *result)
{
	const json_t *skipped =
		json_object_get(result_get(result, plan), "skipped");
	g_autoptr(json_t) by_need = json_object();
	g_autoptr(GString) text = g_string_new(NULL);
	const char *need;
	json_t *item;
	size_t i;

	json_array_foreach(skipped, i, item)
	{
		if (json_text_at(item, "needs") && json_text_at(item, "name"))
			add_subject(by_need, json_text_at(item, "needs"),
						json_text_at(item, "name"));
	}
	json_object_foreach(by_need, need, item)
	{
		g_autofree char *names = json_join_keys(item);
		g_autoptr(GString) list = g_string_new(names);

		g_string_replace(list, " ", ", ", 0);
		g_string_append_printf(text, " %s need%s %s.", list->str,
							   json_object_size(item) == 1 ? "s" : "", need);
	}
	if (text->len > 0)
		warn(warnings, "unsupported",
			 "Some workloads were skipped, because a build cannot run them.%s",
			 text->str);
}

static void
check_hooks(json_t *warnings, const json_t *result)
{
	g_autoptr(json_t) missing = json_object();
	g_autoptr(GString) list = g_string_new(NULL);
	bool differ = false;
	const char *name;
	json_t *cell;
	json_t *item;
	size_t i;
	size_t j;

	json_array_foreach(result_get(result, cells), i, cell)
	{
		differ |= json_array_size(cell_get(cell, sides)) == 2 &&
				  !counters_are_alike(cell);
		json_array_foreach(cell_get(cell, sides), j, item)
			json_object_update(missing, side_get(item, missing_hooks));
	}
	json_object_foreach(missing, name, item)
		g_string_append_printf(list, "%s%s, for %s", list->len > 0 ? "; " : "",
							   name, json_string_value(item));
	if (list->len > 0)
		warn(warnings, "hooks",
			 "Some of pgdyno's hooks are missing from %s, so what they count "
			 "was "
			 "not measured there: %s.%s",
			 differ ? "one side or the other" : "the server", list->str,
			 differ
				 ? " That alone can move a count of instructions by 0.2%. To "
				   "make the sides alike, use --leave-out."
				 : "");
}

static json_t *
common_warnings(const json_t *result)
{
	json_t *warnings = json_array();
	g_autoptr(json_t) subjects = json_object();
	json_t *cell;
	size_t i;

	check_nodes(warnings, result);
	check_incidents(warnings, result);
	check_totals(warnings, result);
	check_budget(warnings, result);
	check_skipped(warnings, result);
	check_hooks(warnings, result);
	json_array_foreach(result_get(result, cells), i, cell)
	{
		int nsides = (int) json_array_size(cell_get(cell, sides));

		for (int side = 0; side < nsides; side++)
			check_side(warnings, subjects, cell, side);
		if (nsides == 2)
		{
			check_pair(warnings, subjects, cell);
			check_mean_latency(subjects, result, cell);
		}
		check_repeats(warnings, cell);
		check_checkpoints(warnings, cell);
		check_bisect_background(warnings, result, cell);
	}
	warn_of_subjects(warnings, subjects);
	return warnings;
}

json_t *
warnings_of(const json_t *result)
{
	json_t *warnings = common_warnings(result);
	json_t *cell;
	size_t i;

	json_array_foreach(result_get(result, cells), i, cell)
	{
		double cpus = nodes_cpus(result, cell);

		if (cell_get(cell, clients) > cpus)
			warn(warnings, "clients",
				 "There are more clients than CPUs (%.0f against %.0f), so "
				 "they queue for a CPU. The result does not show how the "
				 "server would scale on more cores.",
				 cell_get(cell, clients), cpus);
	}
	return warnings;
}

json_t *
warnings_across_cells(const json_t *result)
{
	json_t *warnings = common_warnings(result);

	if (json_object_get(result_get(result, plan), "slurm"))
		warn(warnings, "jobs",
			 "Each cell ran in a Slurm job of its own, so the intervals do not "
			 "include "
			 "the differences between nodes or between hours.");
	return warnings;
}
