/*
 * work_tree.c
 *	  Work trees of our own, in which one source is built after another.
 *
 * There are a few for each compiler and set of flags, so that going back and
 * forth between distant sources does not start from clean each time.  The file
 * "built" in one lists the sources of its last build, and exists only while the
 * objects are known to match them.
 */
#include "build/work_tree.h"

#include <fcntl.h>

#include "build/eviction.h"
#include "build/manifest.h"
#include "build/rebuild.h"
#include "build/reuse.h"
#include "common/console.h"
#include "common/interrupt.h"
#include "common/lock.h"
#include "common/text.h"

#define TREES_PER_CONFIG 3

/* Until 17, a tarball came with the output of bison, flex and Perl. */
#define GENERATED_FILE "\tsrc/backend/parser/gram.c\n"

typedef struct Job
{
	const BuildConfig *config;
	const GitTree *git_tree;
	const char *listing;
	const char *entry;
	char *work_dir;
} Job;

static void
job_clear(Job *job)
{
	g_free(job->work_dir);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

static bool
check_out(const Job *job, const Rebuild *rebuild, const char *tree,
		  GError **error)
{
	g_autofree char *index = path_join(job->work_dir, "index");

	if (!dir_make(tree, error) ||
		!git_tree_check_out(job->git_tree, tree, index, error))
		return false;
	for (guint i = 0; i < rebuild->stale_dirs->len; i++)
		if (!git_tree_clean(job->git_tree, tree, index,
							rebuild->stale_dirs->pdata[i], error))
			return false;

	/* git would put them back, newer than the patched source that they lack. */
	return !strstr(job->listing, GENERATED_FILE) ||
		   git_tree_remove_generated(job->git_tree, tree, index, error);
}

static bool
empty_dir(const char *dir, GError **error)
{
	g_autoptr(GPtrArray) names = dir_list(dir);

	for (guint i = 0; i < names->len; i++)
	{
		g_autofree char *path = path_join(dir, names->pdata[i]);

		if (!tree_remove(path, error))
			return false;
	}
	return true;
}

static char *
compile_job(const Job *job, const Rebuild *rebuild, GError **error)
{
	g_autofree char *tree = path_join(job->work_dir, "source");
	g_autofree char *staging = path_join(job->entry, "staging");
	g_autofree char *log = path_join(job->entry, "build.log");
	g_autofree char *last = path_join(job->work_dir, "install");
	g_autofree char *staged = NULL;
	BuildDirs build_dirs = {
		.system = job->config->system,
		.tree = tree,
		.staging = staging,
		.log = log,
		.last = last,
		.edited = rebuild->mode == COMPILE_EDITS ? rebuild->paths : NULL};

	if (rebuild->mode == COMPILE_CLEAN)
		console_note("building %s from clean; the log is %s",
					 job->git_tree->name, log);
	return (rebuild->mode != COMPILE_CLEAN ||
			empty_dir(job->work_dir, error)) &&
				   tree_remove(staging, error) &&
				   check_out(job, rebuild, tree, error) &&
				   compile_tree(job->config, &build_dirs, rebuild->mode,
								&staged, error) &&
				   reuse_remember(staged, last, error)
			   ? g_steal_pointer(&staged)
			   : NULL;
}

/* The link inputs of unchanged programs are only in the last installation. */
static Rebuild *
plan_in(const Job *job, const char *work_dir)
{
	g_autofree char *built = path_join(work_dir, "built");
	g_autofree char *last = path_join(work_dir, "install");
	g_autofree char *before = path_exists(last) ? file_peek(built) : NULL;

	return rebuild_plan(job->config->system, before, job->listing);
}

/*
 * The tree with the least to compile.  Failing that, one that holds no build,
 * or else the one that was used longest ago.
 */
static char *
choose_work_dir(const Job *job, const char *builds)
{
	char *best = NULL;
	double least = 0;

	for (int i = 0; i < TREES_PER_CONFIG; i++)
	{
		g_autofree char *dir = g_strdup_printf(
			"%s/" WORK_TREE_ENTRY "%.15s%d", builds, job->config->flags_key, i);
		g_autofree char *built = path_join(dir, "built");
		g_autoptr(Rebuild) rebuild = plan_in(job, dir);
		struct stat status = {0};
		double cost = rebuild->cost;

		stat(built, &status);
		if (rebuild->mode == COMPILE_CLEAN)
			cost = (double) G_MAXINT + (double) status.st_mtime;
		if (best && cost >= least)
			continue;
		g_free(best);
		best = g_steal_pointer(&dir);
		least = cost;
	}
	return best;
}

/*
 * The last installation shares its files with an entry, and so any damage.  It
 * shares the manifest too, which shows that.
 */
static bool
share_manifest(const Job *job, GError **error)
{
	g_autofree char *from = path_join(job->entry, MANIFEST_FILE);
	g_autofree char *to = path_join(job->work_dir, MANIFEST_FILE);

	return tree_remove(to, error) &&
		   (link(from, to) == 0 || interrupt_check(error));
}

/*
 * Is it a compiler's error in a file that was edited, when nothing but C code
 * was?  Then a clean build would only fail again.
 */
static bool
is_error_of_edit(const Rebuild *rebuild, const GError *error)
{
	g_autofree char *file =
		text_capture("^(?:\\S*/)?([^\\s/:]+):\\d", error_cause(error));
	bool is_edited = false;

	if (!file || rebuild->mode != COMPILE_EDITS ||
		!error_is(error, DYNO_ERROR_UNBUILDABLE))
		return false;
	for (guint i = 0; i < rebuild->paths->len; i++)
	{
		g_autofree char *name = g_path_get_basename(rebuild->paths->pdata[i]);

		if (!text_matches("\\.[chly]$", name))
			return false;
		is_edited |= streq(name, file);
	}
	return is_edited;
}

/*
 * Keeps the work tree for the next try.  The edited files are listed as unknown
 * and touched, so that all that was made of them is made again.
 */
static void
keep_after_error(const Job *job, const Rebuild *rebuild, const char *before)
{
	g_autofree char *built = path_join(job->work_dir, "built");
	g_autoptr(GString) listing = g_string_new(before);

	for (guint i = 0; i < rebuild->paths->len; i++)
	{
		const char *name = rebuild->paths->pdata[i];
		g_autofree char *path = path_join(job->work_dir, "source", name);

		if (utimensat(AT_FDCWD, path, NULL, 0) != 0)
			return;
		g_string_append_printf(listing, "unknown\t%s\n", name);
	}
	if (tree_flush(job->work_dir, NULL))
		file_write(built, listing->str, 0644, NULL);
}

/* The caller holds the work tree's lock. */
static bool
run_job(const Job *job, GError **error)
{
	g_autofree char *built = path_join(job->work_dir, "built");
	g_autofree char *before = file_peek(built);
	g_autofree char *staging = path_join(job->entry, "staging");
	g_autoptr(Rebuild) clean =
		rebuild_plan(job->config->system, NULL, job->listing);
	g_autoptr(Rebuild) planned = plan_in(job, job->work_dir);
	const Rebuild *rebuild =
		planned->mode != COMPILE_CLEAN && manifest_check(job->work_dir, NULL)
			? planned
			: clean;
	double start = clock_seconds();
	g_autofree char *staged = NULL;
	g_autofree char *took = NULL;

	if (!tree_remove(built, error))
		return false;
	staged = compile_job(job, rebuild, error);
	if (!staged && is_error_of_edit(rebuild, *error))
	{
		keep_after_error(job, rebuild, before);
		return false;
	}

	/* No commit is called unbuildable for what an earlier one left behind. */
	if (!staged && rebuild != clean && !error_is_interrupt(*error))
	{
		g_clear_error(error);
		staged = compile_job(job, rebuild = clean, error);
	}
	if (!staged || !tree_flush(staged, error) ||
		!file_write(built, job->listing, 0644, error) ||
		!manifest_install(staged, job->entry, error) ||
		!share_manifest(job, error))
		return false;

	took = text_duration(clock_seconds() - start);
	console_note("built %s %s in %s", job->git_tree->name,
				 rebuild == clean ? "from clean" : "incrementally", took);
	return tree_remove(staging, error);
}

bool
work_tree_build(const BuildConfig *config, const GitTree *git_tree,
				const char *listing, const char *entry, GError **error)
{
	g_auto(Job) job = {config, git_tree, listing, entry, NULL};
	g_autofree char *builds = g_path_get_dirname(entry);
	g_autofree char *prefix = path_join(entry, "install");
	g_autofree char *lock_path = path_join(entry, "build.lock");
	g_auto(Fd) entry_lock =
		lock_take(lock_path, "another pgdyno to finish the same build", error);
	g_auto(Fd) lock = -1;

	if (entry_lock < 0 || path_exists(prefix))
		return entry_lock >= 0;
	job.work_dir = choose_work_dir(&job, builds);
	if (!dir_make(job.work_dir, error) ||
		(lock = lock_take(job.work_dir, "another pgdyno to finish its build",
						  error)) < 0)
		return false;
	evict_work_trees(builds);
	return run_job(&job, error);
}
