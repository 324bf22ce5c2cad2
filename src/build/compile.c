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

#include "build/relink.h"
#include "build/reuse.h"
#include "common/command.h"
#include "common/console.h"
#include "common/home.h"
#include "common/interrupt.h"
#include "common/sandbox.h"
#include "common/text.h"

#define NOMINAL_PREFIX "/usr/local/pgsql"

/* make turns $$ into $, and the loader takes $ORIGIN for the file's place. */
#define RELATIVE_RPATH "rpathdir=$$ORIGIN/../lib"

#define ERROR_CONTEXT_LINES 3
#define FILES_FOR_ESTIMATE 40

/*
 * Failures of the machine.  Indented lines are source quoted by the compiler.
 */
#define MACHINE_TROUBLE                                                        \
	"^(?=\\S).*(\\b(Killed|Terminated)\\b|: out of memory|Cannot allocate "    \
	"memory|Resource temporarily unavailable|No space left|Disk "              \
	"quota)|^(virtual memory exhausted|ccache: error)"

typedef struct Compilation
{
	const BuildDirs *build_dirs;
	const char *step;
	double started;
	int compiled;
	int expected;
	GString *first_error;
	int context_left;
	bool machine_failed;
	GString *link_line;
} Compilation;

static bool
count_source(const char *path, const struct stat *status, void *count)
{
	*(int *) count += g_str_has_suffix(path, ".c") && !strstr(path, "/test/");
	return true;
}

/* Near enough for a progress line: some are compiled twice, and some never. */
static int
count_sources(const char *tree)
{
	int count = 0;

	tree_walk(tree, count_source, &count);
	return MAX(count, 1);
}

static void
show_progress(Compilation *compilation)
{
	g_autofree char *left = NULL;
	double done;

	if (!streq(compilation->step, "compiling") ||
		compilation->compiled < FILES_FOR_ESTIMATE)
	{
		console_progress("%s", compilation->step);
		return;
	}

	/* Only now: a small rebuild is spared the walk through the tree. */
	if (compilation->expected == 0)
		compilation->expected = count_sources(compilation->build_dirs->tree);
	done = MIN((double) compilation->compiled / compilation->expected, 0.99);
	left = text_duration((clock_seconds() - compilation->started) * (1 - done) /
						 done);
	console_progress("compiling: %.0f%%, about %s to go", 100 * done, left);
}

static void
read_line(const char *line, void *arg)
{
	Compilation *compilation = arg;

	/* Compilers indent the source lines that they quote. */
	if (compilation->context_left > 0 && line[0] == ' ')
	{
		g_string_append_printf(compilation->first_error, "\n%s", line);
		compilation->context_left--;
	}
	else if (!compilation->machine_failed &&
			 text_matches(MACHINE_TROUBLE, line))
	{
		compilation->machine_failed = true;
		g_string_assign(compilation->first_error, line);
	}
	else if (compilation->first_error->len == 0 &&
			 text_matches("\\berror: |undefined reference|\\*\\*\\* ", line))
	{
		g_string_assign(compilation->first_error, line);
		compilation->context_left = ERROR_CONTEXT_LINES;
	}
	else
		compilation->context_left = 0;

	if (g_str_has_suffix(line, " -o postgres"))
		g_string_assign(compilation->link_line, line);
	compilation->compiled += strstr(line, " -c ") != NULL;
	show_progress(compilation);
}

static char *
ccache_dir(GError **error)
{
	const char *chosen = g_getenv("CCACHE_DIR");
	g_autofree char *own = home_dir("ccache", error);

	return own ? g_canonicalize_filename(chosen && *chosen ? chosen : own, NULL)
			   : NULL;
}

/* CFLAGS, COPT and the like stay out: the cache's key would not show them. */
static char **
build_env(const BuildDirs *build_dirs, const char *ccache)
{
	char **env =
		g_environ_setenv(command_plain_env(), "CCACHE_DIR", ccache, TRUE);

	/* pg_regress and the TAP tests unset LC_ALL. */
	if (build_dirs->locale)
	{
		env = g_environ_setenv(env, "LC_ALL", build_dirs->locale, TRUE);
		env = g_environ_setenv(env, "LANG", build_dirs->locale, TRUE);
	}

	/* What an untrusted tree compiles must not get into other builds. */
	if (build_dirs->writable_dir)
	{
		env = g_environ_setenv(env, "CCACHE_READONLY", "1", TRUE);
		env = g_environ_setenv(env, "CCACHE_NOSTATS", "1", TRUE);
		env = g_environ_setenv(env, "CCACHE_TEMPDIR", build_dirs->writable_dir,
							   TRUE);
	}
	return g_environ_setenv(env, "CCACHE_NOHASHDIR", "1", TRUE);
}

static bool
run_at(const BuildDirs *build_dirs, Command command, GError **error)
{
	g_autofree char *ccache = ccache_dir(error);
	g_auto(GStrv) env = ccache ? build_env(build_dirs, ccache) : NULL;
	g_autoptr(Account) account = NULL;
	bool success;

	if (!env || (build_dirs->writable_dir &&
				 !(account = sandbox_account(
					   ARGV(ccache), ARGV(build_dirs->writable_dir), error))))
		return false;
	command.dir = build_dirs->tree;
	command.log = build_dirs->log;
	command.env = env;
	command.account = account;
	success = command_run(&command, NULL, error);
	if (build_dirs->writable_dir)
		sandbox_sanitize(build_dirs->writable_dir);
	return success;
}

bool
compile_make(const BuildDirs *build_dirs, Command command, GError **error)
{
	g_autoptr(GPtrArray) args = strlist_new(ARGV("make", RELATIVE_RPATH));

	strlist_printf(args, "-j%d", cpu_count());
	strlist_add(args, command.argv);
	command.argv = strlist_vector(args);
	return run_at(build_dirs, command, error);
}

/*
 * make's arguments for the target "world" or "install-world", without the
 * documentation.  Commits before July 2021 have no target for that.
 */
static GPtrArray *
without_docs(const BuildDirs *build_dirs, const char *target)
{
	g_autofree char *path = path_join(build_dirs->tree, "GNUmakefile.in");
	g_autofree char *makefile = file_peek(path);
	GPtrArray *args = strlist_new(NULL);

	if (!makefile || strstr(makefile, "world-bin"))
		strlist_printf(args, "%s-bin", target);
	else
	{
		strlist_printf(args, "--assume-old=%s-doc-recurse", target);
		strlist_add(args, ARGV(target));
	}
	return args;
}

bool
compile_world(const BuildDirs *build_dirs, GError **error)
{
	g_autoptr(GPtrArray) args = without_docs(build_dirs, "world");

	return compile_make(build_dirs, (Command){.argv = strlist_vector(args)},
						error);
}

static bool
run_step(Compilation *compilation, const char *step,
		 bool (*run)(const BuildDirs *, Command, GError **),
		 const char *const *argv, GError **error)
{
	g_autoptr(GError) problem = NULL;

	compilation->step = step;
	compilation->machine_failed = false;
	compilation->started = clock_seconds();
	g_string_truncate(compilation->first_error, 0);
	if (run(compilation->build_dirs,
			(Command){.argv = argv, .on_line = read_line, .arg = compilation},
			&problem))
		return true;
	if (!interrupt_check(error))
		return false;
	fail(error, "the build failed while %s", step);
	error_detail(error, "%s",
				 compilation->first_error->len ? compilation->first_error->str
											   : problem->message);
	error_hint(error, "the whole log is %s", compilation->build_dirs->log);

	if (home_check_space(error) && compilation->first_error->len &&
		!compilation->machine_failed)
		error_recast(error, DYNO_ERROR_FAILED, DYNO_ERROR_UNBUILDABLE);
	return false;
}

static GPtrArray *
configure_command(const BuildConfig *config)
{
	GPtrArray *args = strlist_new(ARGV("./configure"));
	bool ccache = command_exists("ccache");

	if (!ccache)
		console_note("ccache is not installed, so every build takes full time");
	strlist_printf(args, "CC=%s%s",
				   ccache && !strstr(config->cc, "ccache") ? "ccache " : "",
				   config->cc);
	strlist_add(args, strlist_vector(config->configure_args));
	strlist_add(args, ARGV("--prefix=" NOMINAL_PREFIX));
	return args;
}

/* If make had no need to link the server, the last command still holds. */
static bool
prepare_relink(const Compilation *compilation, const char *prefix,
			   GError **error)
{
	const BuildDirs *build_dirs = compilation->build_dirs;
	g_autofree char *path = path_join(build_dirs->tree, "pgdyno-link-command");
	g_autofree char *command = NULL;
	g_autoptr(Account) account = NULL;

	if ((compilation->link_line->len > 0 &&
		 !file_write(path, compilation->link_line->str, 0644, error)) ||
		(build_dirs->writable_dir &&
		 !(account =
			   sandbox_account(NULL, ARGV(build_dirs->writable_dir), error))))
		return false;
	command = file_peek(path);
	return !command ||
		   relink_prepare(command, build_dirs->tree, prefix, account, error);
}

static bool
install(Compilation *compilation, CompileMode mode, char **prefix,
		GError **error)
{
	const BuildDirs *build_dirs = compilation->build_dirs;
	g_autoptr(GPtrArray) args = without_docs(build_dirs, "install-world");
	bool installed = false;

	strlist_printf(args, "DESTDIR=%s", build_dirs->staging);
	*prefix = path_join(build_dirs->staging, NOMINAL_PREFIX);
	return (mode != COMPILE_AGAIN ||
			reuse_installation(build_dirs->tree, build_dirs->last, *prefix,
							   &installed, error)) &&
		   (installed || run_step(compilation, "installing", compile_make,
								  strlist_vector(args), error)) &&
		   prepare_relink(compilation, *prefix, error);
}

bool
compile_directory(const BuildDirs *build_dirs, const char *dir, GError **error)
{
	g_autofree char *makefile = path_join(build_dirs->tree, dir, "Makefile");
	g_autoptr(GString) first_error = g_string_new(NULL);
	g_autoptr(GString) link_line = g_string_new(NULL);
	Compilation compilation = {.build_dirs = build_dirs,
							   .first_error = first_error,
							   .link_line = link_line};

	return !path_exists(makefile) ||
		   run_step(&compilation, "compiling tests and tools", compile_make,
					ARGV("-C", dir, "all"), error);
}

bool
compile_tree(const BuildConfig *config, const BuildDirs *build_dirs,
			 CompileMode mode, char **prefix, GError **error)
{
	g_autoptr(GPtrArray) configure = configure_command(config);
	g_autoptr(GPtrArray) world = without_docs(build_dirs, "world");
	g_autoptr(GString) first_error = g_string_new(NULL);
	g_autoptr(GString) link_line = g_string_new(NULL);
	Compilation compilation = {.build_dirs = build_dirs,
							   .first_error = first_error,
							   .link_line = link_line};

	/* After "make clean" the sources stay, for debuggers and profilers. */
	return command_require("make", "make", error) &&
		   (mode == COMPILE_AGAIN ||
			run_step(&compilation, "configuring", run_at,
					 strlist_vector(configure), error)) &&
		   run_step(&compilation, "compiling", compile_make,
					strlist_vector(world), error) &&
		   (!build_dirs->staging ||
			install(&compilation, mode, prefix, error)) &&
		   (mode != COMPILE_ONCE ||
			run_step(&compilation, "cleaning up", compile_make, ARGV("clean"),
					 error));
}
