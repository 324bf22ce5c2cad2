/*
 * steering.c
 *	  Finding the statements that run the code that a patch changes.
 */
#include "search/steering.h"

#include "build/revision.h"
#include "common/console.h"
#include "common/interrupt.h"
#include "common/text.h"
#include "search/constructs.h"
#include "search/markers.h"

/* With more, it is a release and no patch. */
#define MOST_FILES 100
#define MOST_FUNCTIONS 100

/*
 * The statement that spends most of its time in a block may be the common case.
 * So one is kept for each of so many classes of statement.
 */
#define STATEMENT_CLASSES 16

/* This much is added to a statement's time, since a shorter one shows little.
 */
#define LEAST_SECONDS 0.001

#define SERVER_CODE "^(src/(backend|common|include|pl|port)|contrib)/.*\\.[ch]$"

/* NULL unless B is A with a patch */
static GPtrArray *
read_patch(const Search *search, const char **since)
{
	const Build *a = search->sides[SERVER_A].build;
	const Build *b = search->sides[SERVER_B].build;
	g_auto(GStrv) paths = NULL;

	if (!b->git_tree || a->major != b->major ||
		!(a->git_tree || text_matches("^(stock|dyno)", a->spec)))
		return NULL;
	*since = a->git_tree ? a->tree : b->git_tree->commit;
	paths = git_tree_changes(b->git_tree, *since, NULL);
	return paths && *paths && g_strv_length(paths) <= MOST_FILES
			   ? changes_read(b->git_tree, *since, NULL)
			   : NULL;
}

/* By path, an object of the names of its changed functions */
static json_t *
changed_functions(const Coverage *coverage)
{
	json_t *by_path = json_object();

	for (guint i = 0; i < coverage->functions->len; i++)
	{
		const ChangedFunction *function = coverage->functions->pdata[i];

		if (text_matches(SERVER_CODE, function->path))
			json_put_text(json_object_at(by_path, function->path),
						  function->name, function->name);
	}
	return by_path;
}

static Build *
build_marked(const Searcher *searcher, const Coverage *coverage,
			 json_t *by_path, GError **error)
{
	const Search *search = searcher->search;
	const Build *b = search->sides[SERVER_B].build;
	g_autoptr(BuildConfig) config = NULL;
	BuildSystem system;
	const char *path;
	json_t *names;

	json_object_foreach(by_path, path, names)
	{
		g_autofree char *marked = markers_insert(coverage_file(coverage, path),
												 names, searcher->block_places);

		if (!git_tree_write(b->git_tree, path, marked, error))
			return NULL;
	}
	return build_system_choose(b->git_tree, search->options->build_system,
							   &system, error) &&
				   (config =
						build_config_for_tree(system, search->options, error))
			   ? revision_build_tree(b->spec, config, b->git_tree, false, error)
			   : NULL;
}

static void
list_targets(Searcher *searcher, json_t *by_path)
{
	const char *key;
	json_t *value;

	json_object_foreach(by_path, key, value)
		for (void *name = json_object_iter(value); name;
			 name = json_object_iter_next(value, name))
			json_add_number(searcher->reached, json_object_iter_key(name), 0);
	json_object_foreach(searcher->block_places, key, value)
		json_add_number(searcher->reached_blocks, json_string_value(value), 0);
}

static bool
steer_toward(Searcher *searcher, const Coverage *coverage, Build **marked,
			 GError **error)
{
	const Build *b = searcher->search->sides[SERVER_B].build;
	g_autoptr(json_t) by_path = changed_functions(coverage);
	g_autoptr(GError) problem = NULL;

	searcher->steering = STEERING_PATCH;
	if (json_object_size(by_path) == 0)
		return true;
	console_note("building B again, with markers in each changed function");
	*marked = build_marked(searcher, coverage, by_path, &problem);
	if (!interrupt_check(error) || !git_tree_reset(b->git_tree, b->tree, error))
		return false;
	if (problem)
	{
		g_prefix_error(&problem, "the search is not steered, since ");
		console_warn_error(problem);
		return true;
	}
	searcher->steering =
		coverage->changes_more ? STEERING_PARTLY : STEERING_WHOLLY;
	list_targets(searcher, by_path);
	return true;
}

bool
steering_build(Searcher *searcher, Build **marked, GError **error)
{
	const Build *b = searcher->search->sides[SERVER_B].build;
	const char *since = NULL;
	g_autoptr(GPtrArray) changes = read_patch(searcher->search, &since);
	Coverage *coverage =
		changes ? coverage_new(b->git_tree, since, changes, NULL) : NULL;
	bool success = true;

	*marked = NULL;
	if (coverage && coverage->functions->len <= MOST_FUNCTIONS)
		success = steer_toward(searcher, coverage, marked, error);
	g_clear_pointer(&coverage, coverage_free);
	return success && interrupt_check(error);
}

/* By marker, over half of how often it was passed */
static json_t *
read_passes(const char *log)
{
	g_auto(GStrv) lines = text_capture_all("(?m)> called (\\w+ \\d+)$", log);
	json_t *passes = json_object();

	for (char **line = lines; *line; line++)
	{
		char *space = strchr(*line, ' ');

		*space = '\0';
		json_put_number(passes, *line, g_ascii_strtod(space + 1, NULL));
	}
	return passes;
}

static guint
class_of(const char *query, Source source)
{
	g_autoptr(json_t) constructs = constructs_of(query, NULL, true);
	g_autofree char *names = json_join_keys(constructs);

	return (g_str_hash(names) + source.kind) % STATEMENT_CLASSES;
}

bool
steering_try(Searcher *searcher, const char *query, Source source,
			 double timeout, bool *reaches, GError **error)
{
	g_auto(Outcome) outcome = {0};
	g_autofree char *log = NULL;
	g_autoptr(json_t) passes = NULL;
	guint statement_class;
	const char *marker;
	json_t *count;

	g_free(servers_take_log(searcher->servers, SERVER_MARKED));
	if (!servers_try(searcher->servers, SERVER_MARKED, query, timeout, &outcome,
					 error))
		return false;
	log = servers_take_log(searcher->servers, SERVER_MARKED);
	passes = read_passes(outcome.ending == ENDING_REFUSED ? "" : log);
	statement_class =
		json_object_size(passes) > 0 ? class_of(query, source) : 0;
	json_object_foreach(passes, marker, count)
	{
		g_autofree char *key =
			g_strdup_printf("%s %u", marker, statement_class);
		const char *place = json_text_at(searcher->block_places, marker);

		if (place)
			json_add_number(searcher->reached_blocks, place, 1);
		else if (json_object_get(searcher->reached, marker))
			json_add_number(searcher->reached, marker, 1);
		if (outcome.ending == ENDING_DONE)
			promising_note_passes(searcher->promising, query, source, key,
								  json_number_value(count) /
									  (outcome.seconds + LEAST_SECONDS));
	}
	*reaches = json_object_size(passes) > 0;
	return true;
}
