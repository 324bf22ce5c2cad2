/*
 * apply.c
 *	  Applying mailed patches to a git tree, and saying how that went.
 *
 * The ways are tried from the surest to the least: git at the very lines, git's
 * three-way merge, git at other lines, and GNU patch, which allows fuzz and
 * reads context diffs.  No tool's exit status is taken for proof: the tree must
 * show the change.
 */
#include "source/apply.h"

#include "common/command.h"
#include "common/console.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "patch/diff.h"
#include "source/hunks.h"

#define DEEPEST_STRIP 16

/* In the work tree: GNU patch writes nowhere else. */
#define REJECTS "pgdyno.rej"

typedef struct Job
{
	GitTree *git_tree;
	const InputFile *patch;
	GPtrArray *files;
	int strip;
	char *before; /* the tree */
	char *said;	  /* by the last tool */
	json_t *record;
	GError *error; /* of ours; once it is set, every step fails */
} Job;

static void
job_clear(Job *job)
{
	g_clear_pointer(&job->files, g_ptr_array_unref);
	g_free(job->before);
	g_free(job->said);
	g_clear_error(&job->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

static char *
scratch_path(const Job *job, const char *name)
{
	return path_join(job->git_tree->scratch->dir, name);
}

/* A file that the tree has counts double, and a new one by its top folder. */
static int
score_name(GHashTable *paths, const char *name)
{
	g_autofree char *top = name ? g_strndup(name, strcspn(name, "/")) : NULL;

	return !name ? -1
		   : g_hash_table_contains(paths, name)
			   ? 2
			   : strchr(name, '/') && g_hash_table_contains(paths, top);
}

static void
choose_strip(Job *job)
{
	g_autofree char *listing = git_tree_ask(
		job->git_tree, ARGV("ls-tree", "-r", "-t", "--name-only", job->before),
		&job->error);
	g_auto(GStrv) lines = g_strsplit(listing ? listing : "", "\n", -1);
	g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
	int scores[DEEPEST_STRIP] = {0};

	for (char **line = lines; *line; line++)
		g_hash_table_add(paths, *line);
	for (int level = 0; level < DEEPEST_STRIP; level++)
		for (guint i = 0; i < job->files->len; i++)
			for (char **name = job->files->pdata[i]; *name; name++)
				scores[level] += score_name(paths, diff_strip(*name, level));

	job->strip = 0;
	for (int level = 1; level < DEEPEST_STRIP; level++)
		if (scores[level] > scores[job->strip] ||
			(level == 1 && scores[0] <= 0 && scores[1] >= 0))
			job->strip = level;
}

static void
job_begin(Job *job, GitTree *git_tree, const InputFile *patch)
{
	g_autofree char *path = NULL;

	*job = (Job){.git_tree = git_tree,
				 .patch = patch,
				 .files = diff_files(patch->diff),
				 .before = g_strdup(git_tree->tree)};
	path = scratch_path(job, "patch");
	if (file_overwrite(path, patch->diff, &job->error))
		choose_strip(job);
}

static bool
run_tool(Job *job, const char *dir, GPtrArray *args)
{
	g_autofree char *log = scratch_path(job, "said");
	bool success;

	strlist_printf(args, "-p%d", job->strip);
	success = !job->error && tree_remove(log, &job->error) &&
			  command_run(&(Command){.argv = strlist_vector(args),
									 .dir = dir,
									 .env = job->git_tree->env,
									 .log = log},
						  NULL, NULL);
	g_free(job->said);
	job->said = file_peek(log);
	return !job->error && interrupt_check(&job->error) && success;
}

/* git would pass over the hunks of a context diff, and report success. */
static bool
try_git(Job *job, const char *const *options)
{
	g_autofree char *path = scratch_path(job, "patch");
	g_autoptr(GPtrArray) args = strlist_new(ARGV(
		"git", "apply", "--cached", "--verbose", "--whitespace=nowarn", path));

	if (diff_is_context(job->patch->diff))
		return false;

	/* Else it takes a hunk with no context to belong at the end of its file. */
	if (diff_is_bare(job->patch->diff))
		strlist_add(args, ARGV("--unidiff-zero"));
	strlist_add(args, options);
	if (run_tool(job, "/", args))
		return git_tree_save(job->git_tree, &job->error);

	/* A merge leaves its conflicts in the index. */
	if (!job->error)
		git_tree_reset(job->git_tree, job->before, &job->error);
	return false;
}

/* Naming the format keeps it from running a script of ed commands. */
static bool
try_gnu(Job *job, const char *const *options)
{
	g_autofree char *path = scratch_path(job, "patch");
	g_autofree char *dir = scratch_path(job, "work");
	g_autofree char *index = scratch_path(job, "work.index");
	g_autoptr(GPtrArray) args = strlist_new(
		ARGV("patch", "--input", path, "--get=0", "--no-backup-if-mismatch",
			 "--reject-file", REJECTS,
			 diff_is_context(job->patch->diff) ? "--context" : "--unified"));

	strlist_add(args, options);
	return !job->error && command_require("patch", "patch", &job->error) &&
		   dir_make(dir, &job->error) &&
		   git_tree_check_out(job->git_tree, dir, index, &job->error) &&
		   run_tool(job, dir, args) &&
		   git_tree_check_in(job->git_tree, dir, index, &job->error);
}

/* Putting lines back needs no match, and so would prove nothing. */
static bool
leaves_a_trace(const InputFile *patch)
{
	return !diff_is_bare(patch->diff) ||
		   text_matches("(?m)^\\+(?!\\+\\+ )", patch->diff);
}

static bool
is_already_applied(Job *job)
{
	if (!leaves_a_trace(job->patch))
		return false;
	if (!diff_is_context(job->patch->diff))
		return !try_git(job, ARGV("--check")) &&
			   try_git(job, ARGV("--check", "--reverse"));
	return !try_gnu(job, ARGV("--dry-run", "--force", "--fuzz=0")) &&
		   try_gnu(job, ARGV("--dry-run", "--force", "--fuzz=0", "--reverse"));
}

static const char *
note_moves(const Job *job)
{
	return hunks_moved(job->said, json_object_get(job->record, "moved"));
}

/* The name of the way that worked, or NULL */
static const char *
try_all_ways(Job *job)
{
	bool fits = try_git(job, ARGV("--check"));

	if (!(fits && streq(note_moves(job), "exact")) &&
		try_git(job, ARGV("--3way")))
		return text_matches("(?m)^Applied patch to .* cleanly", job->said)
				   ? "three-way"
				   : note_moves(job);
	if (fits ? try_git(job, NULL) : try_gnu(job, ARGV("--batch", "--forward")))
		return note_moves(job);
	return NULL;
}

G_GNUC_PRINTF(2, 3)
static void
reject(Job *job, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	json_put_text(job->record, "result", "failed");
	json_put_text(job->record, "error", text);
}

static void
note_conflicts(Job *job)
{
	g_autofree char *path = scratch_path(job, "work/" REJECTS);
	g_autofree char *rejects = file_peek(path);
	g_autofree char *text = hunks_refused(job->said);

	reject(job, "%s", *text || !job->said ? text : job->said);
	json_put_text(job->record, "rejects", rejects);
}

static bool
stays_inside(Job *job)
{
	for (guint i = 0; i < job->files->len; i++)
		for (char **name = job->files->pdata[i]; *name; name++)
			if (text_matches("(?i)^/|(^|/)\\.(\\.|git)(/|$)",
							 diff_strip(*name, job->strip)))
			{
				reject(job, "\"%s\" is outside the source tree", *name);
				return false;
			}
	return true;
}

/* A merge may rightly find a file's change already made. */
static void
check_effect(Job *job, const char *way)
{
	g_autofree char *modes = git_tree_ask(
		job->git_tree,
		ARGV("diff-tree", "-r", job->before, job->git_tree->tree), &job->error);
	g_autofree char *link =
		text_capture("(?m)^:\\d+ 1[26]0000 .*\\t(.*)", modes);
	g_auto(GStrv) changed =
		modes ? git_tree_changes(job->git_tree, job->before, &job->error)
			  : NULL;
	bool is_merge = streq(way, "three-way");

	if (!changed)
		return;
	json_put_text(job->record, "result",
				  is_merge && !*changed ? "already applied" : "applied");
	json_put_text(job->record, "method", way);
	json_object_set_new(job->record, "files",
						json_from_strings((const char *const *) changed));
	if (link)
		reject(
			job,
			"\"%s\" would be a link, which could lead out of the source tree",
			link);
	else if (!is_merge && !*changed)
		reject(job, "it applies, and changes nothing");
	for (guint i = 0; !is_merge && i < job->files->len; i++)
	{
		char **names = job->files->pdata[i];
		bool is_changed = !*names;

		for (char **name = names; *name; name++)
			is_changed |= diff_strip(*name, job->strip) &&
						  g_strv_contains((const char *const *) changed,
										  diff_strip(*name, job->strip));
		if (!is_changed)
			reject(job, "its hunks for \"%s\" changed nothing", *names);
	}
}

static bool
apply_one(GitTree *git_tree, const InputFile *patch, json_t *record,
		  GError **error)
{
	g_auto(Job) job = {0};
	const char *way;

	console_progress("applying %s", patch->name);
	job_begin(&job, git_tree, patch);
	job.record = record;
	json_put_number(record, "strip", job.strip);
	if (stays_inside(&job))
	{
		if (is_already_applied(&job))
			json_put_text(record, "result", "already applied");
		else if ((way = try_all_ways(&job)))
			check_effect(&job, way);
		else
			note_conflicts(&job);
	}
	if (!job.error && streq(json_text_at(record, "result"), "failed"))
		git_tree_reset(git_tree, job.before, &job.error);
	json_put_text(record, "tree", git_tree->tree);
	if (!job.error)
		return true;
	g_propagate_error(error, g_steal_pointer(&job.error));
	return false;
}

/*
 * A committed patch can no longer be undone by itself once a later one has
 * changed its lines.  Returns how many of the first patches can be undone
 * together, last to first, if that is several.
 */
static guint
count_committed(GitTree *git_tree, const GPtrArray *patches)
{
	g_autofree char *tree = g_strdup(git_tree->tree);

	for (guint end = patches->len; end > 1; end--)
	{
		bool undone = true;

		for (guint i = end; undone && i > 0; i--)
		{
			g_auto(Job) job = {0};

			job_begin(&job, git_tree, patches->pdata[i - 1]);
			undone =
				leaves_a_trace(job.patch) && try_git(&job, ARGV("--reverse"));
		}
		undone &= !streq(git_tree->tree, tree);
		if (git_tree_reset(git_tree, tree, NULL) && undone)
			return end;
	}
	return 0;
}

static json_t *
new_record(const InputFile *patch, const char *result)
{
	json_t *record = json_pack("{s:s, s:s, s:[]}", "name", patch->name,
							   "result", result, "moved");

	json_put_text(record, "subject", patch->title);
	json_put_text(record, "author", patch->author);
	return record;
}

json_t *
apply_series(GitTree *git_tree, const GPtrArray *patches, GError **error)
{
	g_autoptr(json_t) records = json_array();
	guint committed = count_committed(git_tree, patches);
	bool has_failed = false;

	for (guint i = 0; i < patches->len; i++)
	{
		json_t *record = new_record(
			patches->pdata[i], i < committed ? "already applied" : "not tried");

		json_array_append_new(records, record);
		if (i >= committed && !has_failed &&
			!apply_one(git_tree, patches->pdata[i], record, error))
			return NULL;
		has_failed |= streq(json_text_at(record, "result"), "failed");
	}
	return interrupt_check(error) ? g_steal_pointer(&records) : NULL;
}
