/*
 * apply.c
 *	  Applying mailed patches to a git tree, and saying how that went.
 *
 * The methods are tried from the safest to the least safe: git at the exact
 * lines, git's three-way merge, git with offsets, and GNU patch, which allows
 * fuzz and reads context diffs.
 *
 *  No tool's exit status is trusted: the tree must show the change.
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

typedef struct ApplyState
{
	GitTree *git_tree;
	const InputFile *patch;
	GPtrArray *files;
	int strip;
	char *before; /* the tree */
	char *output; /* of the last git or patch command */
	json_t *record;
	GError *error; /* not the patch's fault; once set, every step fails */
} ApplyState;

static void
state_clear(ApplyState *state)
{
	g_clear_pointer(&state->files, g_ptr_array_unref);
	g_free(state->before);
	g_free(state->output);
	g_clear_error(&state->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ApplyState, state_clear)

static char *
scratch_path(const ApplyState *state, const char *name)
{
	return path_join(state->git_tree->scratch->dir, name);
}

/*
 * A file that the tree has counts double, and a new one by its top directory.
 */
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
choose_strip(ApplyState *state)
{
	g_autofree char *listing =
		git_tree_ask(state->git_tree,
					 ARGV("ls-tree", "-r", "-t", "--name-only", state->before),
					 &state->error);
	g_auto(GStrv) lines = g_strsplit(listing ? listing : "", "\n", -1);
	g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
	int scores[DEEPEST_STRIP] = {0};

	for (char **line = lines; *line; line++)
		g_hash_table_add(paths, *line);
	for (int level = 0; level < DEEPEST_STRIP; level++)
		for (guint i = 0; i < state->files->len; i++)
			for (char **name = state->files->pdata[i]; *name; name++)
				scores[level] += score_name(paths, diff_strip(*name, level));

	state->strip = 0;
	for (int level = 1; level < DEEPEST_STRIP; level++)
		if (scores[level] > scores[state->strip] ||
			(level == 1 && scores[0] <= 0 && scores[1] >= 0))
			state->strip = level;
}

static void
state_init(ApplyState *state, GitTree *git_tree, const InputFile *patch)
{
	g_autofree char *path = NULL;

	*state = (ApplyState){.git_tree = git_tree,
						  .patch = patch,
						  .files = diff_files(patch->diff),
						  .before = g_strdup(git_tree->tree)};
	path = scratch_path(state, "patch");
	if (file_overwrite(path, patch->diff, &state->error))
		choose_strip(state);
}

static bool
run_tool(ApplyState *state, const char *dir, GPtrArray *args)
{
	g_autofree char *log = scratch_path(state, "said");
	bool success;

	strlist_printf(args, "-p%d", state->strip);
	success = !state->error && tree_remove(log, &state->error) &&
			  command_run(&(Command){.argv = strlist_vector(args),
									 .dir = dir,
									 .env = state->git_tree->env,
									 .log = log},
						  NULL, NULL);
	g_free(state->output);
	state->output = file_peek(log);
	return !state->error && interrupt_check(&state->error) && success;
}

/* git would pass over the hunks of a context diff, and report success. */
static bool
try_git(ApplyState *state, const char *const *options)
{
	g_autofree char *path = scratch_path(state, "patch");
	g_autoptr(GPtrArray) args = strlist_new(ARGV(
		"git", "apply", "--cached", "--verbose", "--whitespace=nowarn", path));

	if (diff_is_context(state->patch->diff))
		return false;

	/* Else it takes a hunk with no context to belong at the end of its file. */
	if (diff_has_no_context(state->patch->diff))
		strlist_add(args, ARGV("--unidiff-zero"));
	strlist_add(args, options);
	if (run_tool(state, "/", args))
		return git_tree_save(state->git_tree, &state->error);

	/* A merge leaves its conflicts in the index. */
	if (!state->error)
		git_tree_reset(state->git_tree, state->before, &state->error);
	return false;
}

/* Naming the format keeps it from running a script of ed commands. */
static bool
try_gnu(ApplyState *state, const char *const *options)
{
	g_autofree char *path = scratch_path(state, "patch");
	g_autofree char *dir = scratch_path(state, "work");
	g_autofree char *index = scratch_path(state, "work.index");
	g_autoptr(GPtrArray) args = strlist_new(
		ARGV("patch", "--input", path, "--get=0", "--no-backup-if-mismatch",
			 "--reject-file", REJECTS,
			 diff_is_context(state->patch->diff) ? "--context" : "--unified"));

	strlist_add(args, options);
	return !state->error && command_require("patch", "patch", &state->error) &&
		   dir_make(dir, &state->error) &&
		   git_tree_check_out(state->git_tree, dir, index, &state->error) &&
		   run_tool(state, dir, args) &&
		   git_tree_check_in(state->git_tree, dir, index, &state->error);
}

/* A pure removal with no context can be reversed anywhere, applied or not. */
static bool
can_be_recognized(const InputFile *patch)
{
	return !diff_has_no_context(patch->diff) ||
		   text_matches("(?m)^\\+(?!\\+\\+ )", patch->diff);
}

static bool
is_already_applied(ApplyState *state)
{
	if (!can_be_recognized(state->patch))
		return false;
	if (!diff_is_context(state->patch->diff))
		return !try_git(state, ARGV("--check")) &&
			   try_git(state, ARGV("--check", "--reverse"));
	return !try_gnu(state, ARGV("--dry-run", "--force", "--fuzz=0")) &&
		   try_gnu(state,
				   ARGV("--dry-run", "--force", "--fuzz=0", "--reverse"));
}

static const char *
note_moves(const ApplyState *state)
{
	return hunks_moved(state->output, json_object_get(state->record, "moved"));
}

/* The name of the method that worked, or NULL */
static const char *
try_all_methods(ApplyState *state)
{
	bool fits = try_git(state, ARGV("--check"));

	if (!(fits && streq(note_moves(state), "exact")) &&
		try_git(state, ARGV("--3way")))
		return text_matches("(?m)^Applied patch to .* cleanly", state->output)
				   ? "three-way"
				   : note_moves(state);
	if (fits ? try_git(state, NULL)
			 : try_gnu(state, ARGV("--batch", "--forward")))
		return note_moves(state);
	return NULL;
}

G_GNUC_PRINTF(2, 3)
static void
reject(ApplyState *state, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	json_put_text(state->record, "result", "failed");
	json_put_text(state->record, "error", text);
}

static void
note_conflicts(ApplyState *state)
{
	g_autofree char *path = scratch_path(state, "work/" REJECTS);
	g_autofree char *rejects = file_peek(path);
	g_autofree char *text = hunks_refused(state->output);

	reject(state, "%s", *text || !state->output ? text : state->output);
	json_put_text(state->record, "rejects", rejects);
}

static bool
stays_inside(ApplyState *state)
{
	for (guint i = 0; i < state->files->len; i++)
		for (char **name = state->files->pdata[i]; *name; name++)
			if (text_matches("(?i)^/|(^|/)\\.(\\.|git)(/|$)",
							 diff_strip(*name, state->strip)))
			{
				reject(state, "\"%s\" is outside the source tree", *name);
				return false;
			}
	return true;
}

/* A merge may rightly find a file's change already made. */
static void
check_effect(ApplyState *state, const char *method)
{
	g_autofree char *modes = git_tree_ask(
		state->git_tree,
		ARGV("diff-tree", "-r", state->before, state->git_tree->tree),
		&state->error);
	g_autofree char *link =
		text_capture("(?m)^:\\d+ 1[26]0000 .*\\t(.*)", modes);
	g_auto(GStrv) changed =
		modes ? git_tree_changes(state->git_tree, state->before, &state->error)
			  : NULL;
	bool is_merge = streq(method, "three-way");

	if (!changed)
		return;
	json_put_text(state->record, "result",
				  is_merge && !*changed ? "already applied" : "applied");
	json_put_text(state->record, "method", method);
	json_object_set_new(state->record, "files",
						json_from_strings((const char *const *) changed));
	if (link)
		reject(
			state,
			"\"%s\" would be a link, which could lead out of the source tree",
			link);
	else if (!is_merge && !*changed)
		reject(state, "it applies, and changes nothing");
	for (guint i = 0; !is_merge && i < state->files->len; i++)
	{
		char **names = state->files->pdata[i];
		bool is_changed = !*names;

		for (char **name = names; *name; name++)
			is_changed |= diff_strip(*name, state->strip) &&
						  g_strv_contains((const char *const *) changed,
										  diff_strip(*name, state->strip));
		if (!is_changed)
			reject(state, "its hunks for \"%s\" changed nothing", *names);
	}
}

static bool
apply_one(GitTree *git_tree, const InputFile *patch, json_t *record,
		  GError **error)
{
	g_auto(ApplyState) state = {0};
	const char *method;

	console_progress("applying %s", patch->name);
	state_init(&state, git_tree, patch);
	state.record = record;
	json_put_number(record, "strip", state.strip);
	if (stays_inside(&state))
	{
		if (is_already_applied(&state))
			json_put_text(record, "result", "already applied");
		else if ((method = try_all_methods(&state)))
			check_effect(&state, method);
		else
			note_conflicts(&state);
	}
	if (!state.error && streq(json_text_at(record, "result"), "failed"))
		git_tree_reset(git_tree, state.before, &state.error);
	json_put_text(record, "tree", git_tree->tree);
	if (!state.error)
		return true;
	g_propagate_error(error, g_steal_pointer(&state.error));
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
			g_auto(ApplyState) state = {0};

			state_init(&state, git_tree, patches->pdata[i - 1]);
			undone = can_be_recognized(state.patch) &&
					 try_git(&state, ARGV("--reverse"));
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
