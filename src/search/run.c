/*
 * run.c
 *	  Running a search: screening and following leads, until its budget ends.
 *
 * All its progress is in the result's definition, which is stored now and then.
 */
#include "search/run.h"

#include <math.h>

#include "common/console.h"
#include "common/interrupt.h"
#include "common/text.h"
#include "measure/workspace.h"
#include "search/batch.h"
#include "search/calls.h"
#include "search/finding.h"
#include "search/grammar.h"
#include "search/leads.h"
#include "search/screening.h"
#include "search/steering.h"
#include "store/machine.h"
#include "store/store.h"

#define SAVING_SECONDS 5.0

/* The end of the budget is kept for leads: so much each, up to a share. */
#define SECONDS_PER_LEAD 15.0
#define SHARE_FOR_LEADS 0.2

/* Until then, they get this much time for each second of screening. */
#define FOLLOWING_PER_SCREENING 0.5

/* So many are tried for the worst case of a patch that has no large one. */
#define MOST_SMALL_LEADS 3

static const char *const *const tallies = ARGV(
	"batches", "script_batches", "call_batches", "varied_batches", "statements",
	"planned", "too_costly", "ran", "changed_plans", "grown", "rows_compared",
	"crashes_of_a", "refused_by_b", "setup_failures", "small_leads", "untimed",
	"leads", "dropped_leads", "followed", "unconfirmed", "screening_seconds",
	"varying_seconds", "following_seconds");

typedef struct Running
{
	Searcher searcher;
	Store *store;
	json_t *result;
	json_t *definition;
	Build *marked;
	Workspace *workspace; /* for its lock, which a confirmation needs too */
	double saved;
} Running;

static void
running_clear(Running *running)
{
	Searcher *searcher = &running->searcher;

	g_clear_pointer(&searcher->servers, servers_free);
	g_clear_pointer(&searcher->scripts, scripts_free);
	json_decref(searcher->grammar);
	json_decref(searcher->calls);
	json_decref(searcher->block_places);
	promising_free(searcher->promising);
	g_clear_pointer(&running->workspace, workspace_free);
	g_clear_pointer(&running->marked, build_unref);
	g_clear_pointer(&running->store, store_close);
	json_decref(running->result);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Running, running_clear)

static double
seconds_of(const Running *running, const char *what)
{
	return json_number_at(running->searcher.tried, what);
}

static double
seconds_left(const Running *running)
{
	return running->searcher.search->budget -
		   seconds_of(running, "screening_seconds") -
		   seconds_of(running, "following_seconds");
}

static char *
identity_of(const Search *search)
{
	g_autofree char *directory = g_get_current_dir();
	g_autoptr(json_t) all =
		json_pack("[O, I, o, o]", json_object_get(search->definition, "sides"),
				  (json_int_t) search->seed, json_from_bytes(directory),
				  json_from_bytes(search->output ? search->output : ""));

	return json_sha256(all, JSON_SORT_KEYS);
}

static bool
begin(Running *running, const char *identity, GError **error)
{
	const Search *search = running->searcher.search;
	g_autofree char *home = home_dir(".", error);
	g_autoptr(GPtrArray) names =
		search->output ? dir_list(search->output) : NULL;
	json_t *definition = json_copy(search->definition);

	running->result = json_pack("{s:s, s:o, s:[]}", "kind", "search", "plan",
								definition, "cells");
	if (!home)
		return false;
	if (names && names->len > 0)
		return refuse(error, "\"%s\" is not empty", search->output) ||
			   error_hint(error, "give -o a new directory");
	if (search->output && !dir_make(search->output, error))
		return false;
	result_put(running->result, machine, machine_describe(home));
	json_object_update_new(
		definition,
		json_pack("{s:i, s:s, s:I, s:[], s:[], s:{}, s:i}", "search_format",
				  SEARCH_FORMAT, "identity", identity, "seed",
				  (json_int_t) search->seed, "leads", "findings", "reached",
				  "script_batches", 0));
	return store_begin(running->store, running->result, error);
}

static bool
begin_or_resume(Running *running, GError **error)
{
	Searcher *searcher = &running->searcher;
	g_autofree char *identity = identity_of(searcher->search);
	g_autoptr(json_t) like = json_pack("{s:s, s:i}", "identity", identity,
									   "search_format", SEARCH_FORMAT);

	if (!(running->store = store_open(error)) ||
		(!searcher->search->restarts &&
		 !store_load_latest(running->store, "search", like, &running->result,
							error)))
		return false;
	if (streq(result_get(running->result, status), "complete"))
		g_clear_pointer(&running->result, json_decref);
	if (running->result)
		console_note("resuming %s; --restart starts again",
					 result_get(running->result, id));
	else if (!begin(running, identity, error))
		return false;
	running->definition = result_get(running->result, plan);
	json_put_number(running->definition, "budget", searcher->search->budget);
	searcher->tried = json_object_at(running->definition, "tried");
	for (const char *const *key = tallies; *key; key++)
		json_add_number(searcher->tried, *key, 0);
	searcher->leads = json_object_get(running->definition, "leads");
	searcher->findings = json_object_get(running->definition, "findings");
	searcher->reached = json_object_get(running->definition, "reached");
	if (!json_object_get(running->definition, "crashes_of_a"))
		json_object_set_new(running->definition, "crashes_of_a", json_array());
	searcher->crashes_of_a =
		json_object_get(running->definition, "crashes_of_a");
	searcher->reached_blocks =
		json_object_at(running->definition, "reached_blocks");
	return true;
}

static bool
prepare(Running *running, GError **error)
{
	Searcher *searcher = &running->searcher;
	const Search *search = searcher->search;
	const ServerPlan *sides = search->sides;
	const Build *older =
		sides[sides[1].build->major < sides[0].build->major].build;
	g_autofree char *path = shipped_path("bench/search/sql.grammar");

	if (!(searcher->grammar = grammar_read(path, batch_rules, error)) ||
		!(searcher->scripts =
			  scripts_read(older, &search->options->fetch, error)) ||
		!steering_build(searcher, &running->marked, error))
		return false;
	json_put_flag(running->definition, "is_patch",
				  searcher->steering != STEERING_NONE);
	json_put_flag(running->definition, "compares_only_reaching",
				  searcher->steering == STEERING_WHOLLY);
	json_put_text(running->definition, "scripts",
				  scripts_source(searcher->scripts));
	json_put_number(running->definition, "script_batches",
					scripts_count(searcher->scripts));
	searcher->servers =
		servers_start((ServerPlan[]){sides[0],
									 sides[1],
									 {running->marked, sides[1].settings,
									  sides[1].initdb_args}},
					  error);
	if (!searcher->servers ||
		!(searcher->calls =
			  calls_read(searcher->servers, searcher->grammar, error)))
		return false;
	json_put_number(running->definition, "call_batches",
					(double) json_array_size(searcher->calls));
	return true;
}

static bool
has_slower_finding(const Searcher *searcher)
{
	for (size_t i = 0; i < json_array_size(searcher->findings); i++)
		if (case_is(json_array_get(searcher->findings, i), KIND_SLOWER))
			return true;
	return false;
}

/* The position of the lead to follow now, or -1 to screen instead */
static int
choose_lead(const Running *running)
{
	const Searcher *searcher = &running->searcher;
	size_t count = json_array_size(searcher->leads);
	bool is_ending =
		seconds_left(running) < fmin(SHARE_FOR_LEADS * searcher->search->budget,
									 SECONDS_PER_LEAD * (double) count);
	int best = leads_best(searcher);

	if (count == 0)
		return -1;
	if (lead_is_small(json_array_get(searcher->leads, best)))
		return is_ending &&
					   seconds_left(running) <
						   MOST_SMALL_LEADS * SECONDS_PER_LEAD &&
					   !has_slower_finding(searcher) &&
					   json_number_at(searcher->tried, "small_leads") <
						   MOST_SMALL_LEADS
				   ? best
				   : -1;
	return is_ending || seconds_of(running, "following_seconds") <=
							FOLLOWING_PER_SCREENING *
								seconds_of(running, "screening_seconds")
			   ? best
			   : -1;
}

static void
add_finding(Running *running, json_t *lead)
{
	const Searcher *searcher = &running->searcher;
	const char *output = searcher->search->output;
	g_autofree char *own =
		g_strconcat("pgdyno-", result_get(running->result, id), NULL);
	g_autofree char *name =
		g_strdup_printf("finding-%zu", json_array_size(searcher->findings) + 1);
	g_autofree char *dir = path_join(output ? output : own, name);
	g_autofree char *absolute = g_canonicalize_filename(dir, NULL);
	g_autofree char *brief = text_shorten(case_get(lead, query), 60);

	json_put_text(lead, "directory", absolute);
	json_put_text(lead, "folder", dir);
	case_put(lead, similar, 0);
	json_array_append(searcher->findings, lead);
	console_note("%s (%s): %s", dir, case_get(lead, kind), brief);
}

/* The lead stays stored until it has been followed to its end. */
static bool
follow_lead(Running *running, int position, GError **error)
{
	Searcher *searcher = &running->searcher;
	g_autoptr(json_t) lead =
		json_deep_copy(json_array_get(searcher->leads, position));
	bool is_new = false;
	bool is_confirmed = false;

	if (!lead_is_explained(searcher, lead))
	{
		if (!finding_reduce(searcher, lead, &is_new, error))
			return false;
		json_add_number(searcher->tried, "followed", 1);
	}
	if (is_new)
	{
		json_add_number(searcher->tried, "small_leads", lead_is_small(lead));
		g_clear_pointer(&running->workspace, workspace_free);
		if (!finding_confirm(searcher, lead, &is_confirmed, error))
			return false;
		if (is_confirmed)
			add_finding(running, lead);
		else
			json_add_number(searcher->tried, "unconfirmed", 1);
		running->saved = -INFINITY;
	}
	json_array_remove(searcher->leads, position);
	return true;
}

static bool
take_step(Running *running, GError **error)
{
	Searcher *searcher = &running->searcher;
	int lead = choose_lead(running);
	g_autofree char *left = text_duration(seconds_left(running));
	g_autoptr(json_t) before = json_deep_copy(searcher->tried);
	double start;

	if (!running->workspace && !(running->workspace = workspace_new(error)))
		return false;
	console_progress(
		"statements: %.0f, leads waiting: %zu, findings: %zu; %s to go",
		json_number_at(searcher->tried, "statements"),
		json_array_size(searcher->leads), json_array_size(searcher->findings),
		left);
	start = clock_seconds();
	if (!(lead < 0 ? screening_run_batch(searcher,
										 start + seconds_left(running), error)
				   : follow_lead(running, lead, error)))
	{
		/* The step will be taken again. */
		json_object_update(searcher->tried, before);
		return false;
	}
	json_add_number(searcher->tried,
					lead < 0 ? "screening_seconds" : "following_seconds",
					clock_seconds() - start);
	if (clock_seconds() - running->saved < SAVING_SECONDS)
		return true;
	running->saved = clock_seconds();
	return store_set_definition(running->store, result_get(running->result, id),
								running->definition, error) &&
		   (lead < 0 ||
			searcher->search->write_findings(running->result, error));
}

json_t *
search_run(const Search *search, GError **error)
{
	g_auto(Running) running = {.searcher = {.search = search,
											.promising = promising_new(),
											.block_places = json_object()}};
	const char *id;

	if (!begin_or_resume(&running, error))
		return NULL;
	id = result_get(running.result, id);
	if (search->write_findings(running.result, error) &&
		seconds_left(&running) > 0 && prepare(&running, error))
		while (seconds_left(&running) > 0 && take_step(&running, error))
			continue;
	console_progress_done();
	if (!store_finish(running.store, id, running.definition, *error,
					  *error ? NULL : error) ||
		!store_make_latest(running.store, id, *error ? NULL : error))
		return NULL;
	if (*error)
		console_note(
			"what was found is kept; the same command goes on from there");
	return *error ? NULL : store_load(running.store, id, error);
}
