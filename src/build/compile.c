/*
 * compile.c
 *	  Configuring, compiling and installing a tree, with either build system.
 */
#include "build/compile.h"

#include "build/autoconf.h"
#include "build/link_inputs.h"
#include "build/meson.h"
#include "build/reuse.h"
#include "common/console.h"
#include "common/home.h"
#include "common/interrupt.h"
#include "common/text.h"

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
	GString *output; /* of make, less the compiler's commands */
} Compilation;

typedef struct Commands
{
	GPtrArray *(*configure)(const char *cc, const char *const *args);
	GPtrArray *(*compile)(const BuildDirs *build_dirs);
	GPtrArray *(*install)(const BuildDirs *build_dirs);
} Commands;

static const Commands commands[] = {
	[BUILD_AUTOCONF] = {autoconf_configure, autoconf_compile, autoconf_install},
	[BUILD_MESON] = {meson_configure, meson_compile, meson_install}};

static Compilation
compilation_new(const BuildDirs *build_dirs)
{
	return (Compilation){.build_dirs = build_dirs,
						 .first_error = g_string_new(NULL),
						 .output = g_string_new(NULL)};
}

static void
compilation_clear(Compilation *compilation)
{
	g_string_free(compilation->first_error, TRUE);
	g_string_free(compilation->output, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Compilation, compilation_clear)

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
			 text_matches("\\b(error|ERROR): |undefined reference|\\*\\*\\* ",
						  line))
	{
		g_string_assign(compilation->first_error, line);
		compilation->context_left = ERROR_CONTEXT_LINES;
	}
	else
		compilation->context_left = 0;

	if (strstr(line, " -c "))
		compilation->compiled++;
	else
		g_string_append_printf(compilation->output, "%s\n", line);
	show_progress(compilation);
}

/* Takes over "argv". */
static bool
run_step(Compilation *compilation, const char *step, GPtrArray *argv,
		 GError **error)
{
	g_autoptr(GPtrArray) owned = argv;
	g_autoptr(GError) problem = NULL;

	compilation->step = step;
	compilation->machine_failed = false;
	compilation->started = clock_seconds();
	g_string_truncate(compilation->first_error, 0);
	if (build_dirs_run(compilation->build_dirs,
					   (Command){.argv = strlist_vector(owned),
								 .on_line = read_line,
								 .arg = compilation},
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

static bool
require_programs(BuildSystem system, GError **error)
{
	return system == BUILD_MESON
			   ? command_require("meson", "meson", error) &&
					 command_require("ninja", "ninja-build", error)
			   : command_require("make", "make", error);
}

static bool
configure(Compilation *compilation, const BuildConfig *config, GError **error)
{
	const BuildDirs *build_dirs = compilation->build_dirs;
	const char *file = build_system_top_file(config->system);
	g_autofree char *path = path_join(build_dirs->tree, file);
	bool ccache = command_exists("ccache");
	g_autofree char *cc =
		g_strconcat(ccache && !strstr(config->cc, "ccache") ? "ccache " : "",
					config->cc, NULL);

	if (!path_exists(path))
		return fail(error, "the source has no %s", file) ||
			   error_hint(
				   error, "use --build-system %s",
				   build_system_names[build_system_other(config->system)]) ||
			   error_recast(error, DYNO_ERROR_FAILED, DYNO_ERROR_UNBUILDABLE);
	if (!ccache)
		console_note("ccache is not installed, so every build takes full time");
	return run_step(compilation, "configuring",
					commands[config->system].configure(
						cc, strlist_vector(config->configure_args)),
					error);
}

static bool
install(Compilation *compilation, CompileMode mode, char **prefix,
		GError **error)
{
	const BuildDirs *build_dirs = compilation->build_dirs;
	g_autoptr(json_t) links = build_dirs->system == BUILD_MESON
								  ? meson_links(build_dirs, error)
								  : autoconf_links(compilation->output->str);
	bool installed = false;

	*prefix = path_join(build_dirs->staging, NOMINAL_PREFIX);
	return links &&
		   (mode != COMPILE_EDITS ||
			reuse_installation(build_dirs->tree, build_dirs->last, *prefix,
							   &installed, error)) &&
		   (installed ||
			(run_step(compilation, "installing",
					  commands[build_dirs->system].install(build_dirs),
					  error) &&
			 reuse_link_inputs(mode == COMPILE_CLEAN ? NULL : build_dirs->last,
							   *prefix, error))) &&
		   link_inputs_keep(links, build_dirs, *prefix, error);
}

bool
compile_world(const BuildDirs *build_dirs, GError **error)
{
	g_autoptr(GPtrArray) argv =
		commands[build_dirs->system].compile(build_dirs);

	return build_dirs_run(build_dirs, (Command){.argv = strlist_vector(argv)},
						  error);
}

bool
compile_directory(const BuildDirs *build_dirs, const char *dir, GError **error)
{
	g_autofree char *makefile = path_join(build_dirs->tree, dir, "Makefile");
	g_auto(Compilation) compilation = compilation_new(build_dirs);

	/* meson has one target for all that its tests need. */
	if (build_dirs->system == BUILD_MESON)
		return run_step(&compilation, "compiling tests and tools",
						meson_ninja(ARGV("testprep")), error);
	return !path_exists(makefile) ||
		   run_step(&compilation, "compiling tests and tools",
					autoconf_make(ARGV("-C", dir, "all")), error);
}

bool
compile_tree(const BuildConfig *config, const BuildDirs *build_dirs,
			 CompileMode mode, char **prefix, GError **error)
{
	g_auto(Compilation) compilation = compilation_new(build_dirs);

	return require_programs(config->system, error) &&
		   (mode != COMPILE_CLEAN || configure(&compilation, config, error)) &&
		   run_step(&compilation, "compiling",
					commands[config->system].compile(build_dirs), error) &&
		   (!build_dirs->staging || install(&compilation, mode, prefix, error));
}
