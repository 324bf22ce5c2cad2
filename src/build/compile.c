/*
 * compile.c
 *	  Running PostgreSQL's configure and make.
 *
 * Every build is configured for the same prefix and compiled inside its
 * source tree, so that no compiler command line holds a path of its own.
 * ccache then serves one build from another's objects, and two builds differ
 * only where their sources do.
 */
#include "build/compile.h"

#include <ftw.h>

#include "build/layout.h"
#include "build/reuse.h"
#include "common/command.h"
#include "common/console.h"
#include "common/home.h"
#include "common/interrupt.h"
#include "common/text.h"

#define NOMINAL_PREFIX "/usr/local/pgsql"

/* make turns $$ into $, and the loader takes $ORIGIN for the file's place. */
#define RELATIVE_RPATH "rpathdir=$$ORIGIN/../lib"

#define ERROR_CONTEXT_LINES 3

typedef struct Compilation
{
	const char *tree;
	const char *log;
	char **env;
	const char *step;
	double started;
	int compiled;
	int expected;
	GRegex *error_pattern;
	GString *first_error;
	int context_left;
	GString *link_line;
} Compilation;

static int source_count;

static int
count_source(const char *path, const struct stat *status, int type,
			 struct FTW *place)
{
	source_count += g_str_has_suffix(path, ".c") && !strstr(path, "/test/");
	return 0;
}

/* Near enough for a progress line: some are compiled twice, and some never. */
static int
count_sources(const char *tree)
{
	source_count = 0;
	nftw(tree, count_source, 32, FTW_PHYS);
	return MAX(source_count, 1);
}

static void
show_progress(const Compilation *job)
{
	double done = MIN((double) job->compiled / job->expected, 0.99);
	g_autofree char *left = NULL;

	if (!streq(job->step, "compiling") || done < 0.03)
	{
		console_progress("%s", job->step);
		return;
	}
	left = text_duration((clock_seconds() - job->started) * (1 - done) / done);
	console_progress("compiling: %.0f%%, about %s to go", 100 * done, left);
}

static void
read_line(const char *line, void *arg)
{
	Compilation *job = arg;
	g_autofree char *valid = g_utf8_make_valid(line, -1);

	/* Compilers indent the source lines that they quote. */
	if (job->context_left > 0 && line[0] == ' ')
	{
		g_string_append_printf(job->first_error, "\n%s", line);
		job->context_left--;
	}
	else if (job->first_error->len == 0 &&
			 g_regex_match(job->error_pattern, valid, 0, NULL))
	{
		g_string_assign(job->first_error, line);
		job->context_left = ERROR_CONTEXT_LINES;
	}
	else
		job->context_left = 0;

	if (g_str_has_suffix(line, " -o postgres"))
		g_string_assign(job->link_line, line);
	job->compiled += strstr(line, " -c ") != NULL;
	show_progress(job);
}

static bool
run_step(Compilation *job, const char *step, const char *const *argv,
		 GError **error)
{
	g_autoptr(GError) problem = NULL;

	job->step = step;
	job->started = clock_seconds();
	g_string_truncate(job->first_error, 0);
	if (command_run(&(Command){.argv = argv,
							   .dir = job->tree,
							   .env = job->env,
							   .log = job->log,
							   .on_line = read_line,
							   .arg = job},
					NULL, &problem))
		return true;
	if (!interrupt_check(error))
		return false;
	fail(error,
		 "the build failed while %s" DETAIL "%s" HINT "the whole log is %s",
		 step, job->first_error->len ? job->first_error->str : problem->message,
		 job->log);

	/* A full disk or a killed compiler is no fault of the source. */
	if (job->first_error->len &&
		!g_regex_match_simple("No space left|Killed|Terminated",
							  job->first_error->str, G_REGEX_RAW, 0))
		error_recast(error, DYNO_ERROR_UNBUILDABLE);
	return false;
}

/* CFLAGS, COPT and the like stay out: the cache's key would not show them. */
static char **
build_env(GError **error)
{
	g_autofree char *own_cache = home_dir("ccache", error);
	const char *chosen = g_getenv("CCACHE_DIR");
	char **env;

	if (!own_cache)
		return NULL;
	env = g_environ_setenv(command_plain_env(), "CCACHE_DIR",
						   chosen && *chosen ? chosen : own_cache, TRUE);
	return g_environ_setenv(env, "CCACHE_NOHASHDIR", "1", TRUE);
}

static GPtrArray *
configure_command(const Recipe *recipe)
{
	GPtrArray *args = args_new(ARGV("./configure"));
	bool ccache = command_exists("ccache");

	if (!ccache)
		console_note("ccache is not installed, so every build takes full time");
	args_printf(args, "CC=%s%s",
				ccache && !strstr(recipe->cc, "ccache") ? "ccache " : "",
				recipe->cc);
	args_add(args, args_end(recipe->configure_args));
	args_add(args, ARGV("--prefix=" NOMINAL_PREFIX));
	return args;
}

/* If make had no need to link the server, the last command still holds. */
static bool
keep_layout(const Compilation *job, const char *prefix, GError **error)
{
	g_autofree char *path = path_join(job->tree, "pgdyno-link-command");
	g_autofree char *command = NULL;

	if (job->link_line->len > 0 &&
		!file_write(path, job->link_line->str, 0644, error))
		return false;
	command = file_peek(path);
	return !command || layout_keep(command, job->tree, prefix, error);
}

char *
compile_tree(const Recipe *recipe, const char *tree, const char *staging,
			 const char *log, CompileMode mode, const char *last,
			 GError **error)
{
	g_auto(GStrv) env = build_env(error);
	g_autoptr(GPtrArray) configure = configure_command(recipe);
	g_autoptr(GString) first_error = g_string_new(NULL);
	g_autoptr(GString) link_line = g_string_new(NULL);
	g_autofree char *prefix = path_join(staging, NOMINAL_PREFIX);
	g_autoptr(GRegex) pattern = g_regex_new(
		"\\berror: |undefined reference|No space left|\\*\\*\\* ", 0, 0, NULL);
	g_autofree char *jobs = g_strdup_printf("-j%d", cpu_count());
	g_autofree char *destdir = g_strconcat("DESTDIR=", staging, NULL);
	Compilation job = {.tree = tree,
					   .log = log,
					   .env = env,
					   .expected = count_sources(tree),
					   .error_pattern = pattern,
					   .first_error = first_error,
					   .link_line = link_line};
	bool installed = false;

	if (!env || !command_require("make", "make", error) ||
		(mode != COMPILE_AGAIN &&
		 !run_step(&job, "configuring", args_end(configure), error)) ||
		!run_step(&job, "compiling",
				  ARGV("make", jobs, RELATIVE_RPATH, "world-bin"), error) ||
		(mode == COMPILE_AGAIN &&
		 !reuse_installation(tree, last, prefix, &installed, error)) ||
		(!installed && !run_step(&job, "installing",
								 ARGV("make", jobs, RELATIVE_RPATH, destdir,
									  "install-world-bin"),
								 error)) ||
		!keep_layout(&job, prefix, error))
		return NULL;

	/* The sources stay, for debuggers and profilers. */
	if (mode == COMPILE_ONCE &&
		!run_step(&job, "tidying", ARGV("make", jobs, "clean"), error))
		return NULL;
	return g_steal_pointer(&prefix);
}
