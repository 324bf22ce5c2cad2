/*
 * steering.c
 *	  Finding the statements that run the functions that a patch changes.
 */
#include "search/steering.h"

#include <math.h>

#include "build/revision.h"
#include "common/console.h"
#include "common/interrupt.h"
#include "common/text.h"
#include "validate/coverage.h"
#include "validate/statement_log.h"

/* With more, it is a release and no patch. */
#define MOST_FILES 100
#define MOST_FUNCTIONS 100

#define SERVER_CODE "^(src/(backend|common|include|pl|port)|contrib)/.*\\.[ch]$"

/* By path, an object of the names of its changed functions; NULL if too many */
static json_t *
changed_functions(const GitTree *git_tree, const char *since)
{
	g_auto(GStrv) paths = git_tree_changes(git_tree, since, NULL);
	g_autoptr(GPtrArray) changes = paths && g_strv_length(paths) <= MOST_FILES
									   ? changes_read(git_tree, since, NULL)
									   : NULL;
	Coverage *coverage =
		changes ? coverage_new(git_tree, since, changes, NULL) : NULL;
	json_t *by_path = coverage && coverage->functions->len <= MOST_FUNCTIONS
						  ? json_object()
						  : NULL;

	for (guint i = 0; by_path && i < coverage->functions->len; i++)
	{
		const ChangedFunction *function = coverage->functions->pdata[i];

		if (text_matches(SERVER_CODE, function->path))
			json_put_text(json_object_at(by_path, function->path),
						  function->name, function->name);
	}
	g_clear_pointer(&coverage, coverage_free);
	return by_path;
}

static Build *
build_marked(const Search *search, const Build *b, json_t *by_path,
			 GError **error)
{
	GitTree *git_tree = b->git_tree;
	g_autoptr(BuildConfig) config = NULL;
	BuildSystem system;
	const char *path;
	json_t *names;

	json_object_foreach(by_path, path, names)
	{
		g_autofree char *source = git_tree_read(git_tree, b->tree, path, error);
		g_autofree char *marked =
			source ? statement_log_mark(source, names) : NULL;

		if (!marked || !git_tree_write(git_tree, path, marked, error))
			return NULL;
	}
	return build_system_choose(git_tree, search->options->build_system, &system,
							   error) &&
				   (config =
						build_config_for_tree(system, search->options, error))
			   ? revision_build_tree(b->spec, config, git_tree, false, error)
			   : NULL;
}

bool
steering_build(const Search *search, json_t *reached, Build **marked,
			   GError **error)
{
	const Build *a = search->sides[SERVER_A].build;
	const Build *b = search->sides[SERVER_B].build;
	g_autoptr(json_t) by_path = NULL;
	g_autoptr(GError) problem = NULL;
	const char *key;
	json_t *names;

	*marked = NULL;
	if (b->git_tree && a->major == b->major &&
		(a->git_tree || text_matches("^(stock|dyno)", a->spec)))
		by_path = changed_functions(
			b->git_tree, a->git_tree ? a->tree : b->git_tree->commit);
	if (json_object_size(by_path) == 0)
		return interrupt_check(error);
	console_note("building B again, with a marker in each changed function");
	*marked = build_marked(search, b, by_path, &problem);
	if (!interrupt_check(error) || !git_tree_reset(b->git_tree, b->tree, error))
		return false;
	if (problem)
	{
		g_prefix_error(&problem, "the search is not steered, since ");
		console_warn_error(problem);
		return true;
	}
	json_object_foreach(by_path, key, names)
		for (void *name = json_object_iter(names); name;
			 name = json_object_iter_next(names, name))
			json_add_number(reached, json_object_iter_key(name), 0);
	return true;
}

bool
steering_count_calls(Searcher *searcher, const char *query, double timeout,
					 double *calls, GError **error)
{
	g_auto(Outcome) outcome = {0};
	g_autofree char *log = NULL;
	g_auto(GStrv) lines = NULL;

	*calls = 0;
	g_free(servers_take_log(searcher->servers, SERVER_MARKED));
	if (!servers_try(searcher->servers, SERVER_MARKED, query, timeout, &outcome,
					 error))
		return false;
	log = servers_take_log(searcher->servers, SERVER_MARKED);
	lines = text_capture_all("(?m)> called (\\w+ \\d+)$", log);
	for (char **line = lines; outcome.ending != ENDING_REFUSED && *line; line++)
	{
		char *space = strchr(*line, ' ');
		double count = g_ascii_strtod(space, NULL);

		*space = '\0';
		*calls = fmax(*calls, count);
		if (count == 1)
			json_add_number(searcher->reached, *line, 1);
	}

	return true;
}
