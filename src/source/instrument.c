/*
 * instrument.c
 *	  Adding our modules, and those of our hooks that fit, to any source.
 *
 * The first patch of a series has the modules built.  Each of the others is one
 * hook, is named by the header that it adds, and needs no other.  A patch that
 * does not apply as it is gets merged, with the release that it was made for as
 * the base.
 */
#include "source/instrument.h"

#include "common/console.h"
#include "common/home.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "source/c_merge.h"
#include "source/patch_queue.h"

/* pg_dyno needs shmem_request_hook. */
#define OLDEST_FOR_MODULES 15

#define MODULES "modules"
#define HOOKS_HEADER "contrib/pg_dyno/hook_headers.h"

typedef struct Series
{
	char *major;
	json_t *patches;   /* the path of each, by its hook's name or MODULES */
	GitTree *upstream; /* NULL until a merge needs it */
} Series;

static void
series_free(void *arg)
{
	Series *series = arg;

	g_free(series->major);
	json_decref(series->patches);
	g_clear_pointer(&series->upstream, git_tree_unref);
	g_free(series);
}

static bool
add_series(GPtrArray *all, int major, GError **error)
{
	Series *series = g_new(Series, 1);
	g_autoptr(GPtrArray) paths = NULL;

	*series = (Series){g_strdup_printf("%d", major), json_object(), NULL};
	g_ptr_array_add(all, series);
	if (!(paths = patch_queue_patches(series->major, error)))
		return false;
	for (guint i = 0; i < paths->len; i++)
	{
		g_autofree char *text = file_peek(paths->pdata[i]);
		g_autofree char *hook = text_capture(
			"(?m)^--- /dev/null\\n\\+\\+\\+ .*/(\\w+)_hooks\\.h$", text);
		g_autofree char *file = g_path_get_basename(paths->pdata[i]);

		json_object_set_new(series->patches,
							hook ? hook
							: text_matches("(?m)^\\+.*SUBDIRS.*pg_dyno", text)
								? MODULES
								: file,
							json_from_bytes(paths->pdata[i]));
	}
	return true;
}

/* A release has its own series.  Any other version lies between two. */
static GPtrArray *
nearest_series(const char *version, GError **error)
{
	g_autofree char *dir = shipped_path("patches");
	g_autoptr(GPtrArray) majors = dir_list(dir);
	g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(series_free);
	int major = text_capture_number("^(\\d{1,4})", version, 0);
	int newer = G_MAXINT;
	int older = 0;

	for (guint i = 0; i < majors->len; i++)
	{
		int other = text_capture_number("^(\\d{1,4})$", majors->pdata[i], 0);

		if (other >= major)
			newer = MIN(newer, other);
		else
			older = MAX(older, other);
	}
	if (newer == major && !g_str_has_suffix(version, "devel"))
		older = 0;
	return (newer == G_MAXINT || add_series(all, newer, error)) &&
				   ((older == 0 && all->len > 0) ||
					add_series(all, older, error))
			   ? g_steal_pointer(&all)
			   : NULL;
}

static bool
open_upstream(Series *series, const FetchOptions *fetch, GError **error)
{
	g_autoptr(Pin) pin = NULL;
	g_autoptr(Tarball) tarball = NULL;

	if (series->upstream ||
		((pin = pin_load(series->major, error)) &&
		 (tarball = tarball_get(pin, fetch, error)) &&
		 (series->upstream = patch_queue_upstream_tree(tarball, error))))
		return true;
	return error_detail(error,
						"that release is the base for merging pgdyno's hooks");
}

/* git_tree_read() trims the last line's end. */
static char *
read_file(const GitTree *git_tree, const char *tree, const char *path)
{
	g_autofree char *text = git_tree_read(git_tree, tree, path, NULL);

	return text ? g_strconcat(text, "\n", NULL) : NULL;
}

/* "upstream" has the patch applied. */
static bool
merge_file(GitTree *git_tree, const GitTree *upstream, const char *path,
		   GError **error)
{
	g_autofree char *base = read_file(upstream, upstream->commit, path);
	g_autofree char *ours = read_file(upstream, upstream->tree, path);
	g_autofree char *theirs = read_file(git_tree, git_tree->tree, path);
	g_autofree char *merged = NULL;

	if (!interrupt_check(error))
		return false;
	if (!ours || !base != !theirs)
		return error_set(error, DYNO_ERROR_UNBUILDABLE, "%s %s", path,
						 theirs ? "exists already" : "is missing");
	if (!base || (merged = c_merge(base, ours, theirs, error)))
		return git_tree_write(git_tree, path, base ? merged : ours, error);
	g_prefix_error(error, "in %s, ", path);
	return false;
}

/* Known without the base, which may have to be downloaded */
static bool
check_files(const GitTree *git_tree, const char *patch, GError **error)
{
	g_autofree char *diff = file_peek(patch);
	g_auto(GStrv) paths = text_capture_all("(?m)^--- a/(.*)", diff);

	for (char **path = paths; *path; path++)
		if (!git_tree_has(git_tree, *path))
			return error_set(error, DYNO_ERROR_UNBUILDABLE, "%s is missing",
							 *path);
	return true;
}

static bool
merge_patch(GitTree *git_tree, Series *series, const char *patch,
			const FetchOptions *fetch, GError **error)
{
	g_autofree char *before = g_strdup(git_tree->tree);
	g_auto(GStrv) paths = NULL;

	if (!check_files(git_tree, patch, error) ||
		!open_upstream(series, fetch, error) ||
		!git_tree_reset(series->upstream, series->upstream->commit, error) ||
		!git_tree_patch(series->upstream, ARGV(patch), error) ||
		!(paths = git_tree_changes(series->upstream, series->upstream->commit,
								   error)))
		return false;
	for (char **path = paths; *path; path++)
		if (!merge_file(git_tree, series->upstream, *path, error))
		{
			git_tree_reset(git_tree, before, NULL);
			return false;
		}
	return true;
}

/* If it fits in no series' form, the nearest one's reason goes in "misfits". */
static bool
add_hook(GitTree *git_tree, const GPtrArray *all, const char *name,
		 const FetchOptions *fetch, GError **error)
{
	for (guint i = 0; i < all->len; i++)
	{
		Series *series = all->pdata[i];
		const json_t *path = json_object_get(series->patches, name);
		g_autofree char *patch = path ? json_to_bytes(path) : NULL;
		g_autoptr(GError) problem = NULL;

		if (!patch)
			continue;
		if (git_tree_patch(git_tree, ARGV(patch), NULL) ||
			merge_patch(git_tree, series, patch, fetch, &problem))
		{
			json_object_del(git_tree->misfits, name);
			break;
		}
		if (!error_is(problem, DYNO_ERROR_UNBUILDABLE))
		{
			g_propagate_error(error, g_steal_pointer(&problem));
			return false;
		}
		if (!json_object_get(git_tree->misfits, name))
			json_put_text(git_tree->misfits, name, problem->message);
	}
	return interrupt_check(error);
}

static bool
check_names(json_t *patches, char *const *names, GError **error)
{
	g_autoptr(GPtrArray) known = strlist_new(NULL);
	g_autofree char *list = NULL;
	const char *name;
	json_t *path;

	json_object_foreach(patches, name, path)
	{
		if (!streq(name, MODULES))
			strlist_add(known, ARGV(name));
	}
	list = g_strjoinv(", ", (char **) strlist_vector(known));
	for (; names && *names; names++)
		if (!g_strv_contains(strlist_vector(known), *names))
			return refuse(error, "pgdyno has no hook \"%s\"", *names) ||
				   error_hint(error, "the hooks are %s", list);
	return true;
}

static bool
refuse_tree(const GitTree *git_tree, const char *reason, GError **error)
{
	return error_set(error, DYNO_ERROR_UNBUILDABLE,
					 "could not apply pgdyno's patches to %s: %s",
					 git_tree->name, reason) ||
		   error_hint(error, "leave out --instrument; wait events are sampled "
							 "on any build");
}

/* ninja does not notice that a missing header has appeared. */
static bool
mark_module(GitTree *git_tree, const char *absent, GError **error)
{
	g_autofree char *header = read_file(git_tree, git_tree->tree, HOOKS_HEADER);
	g_autofree char *marked =
		g_strconcat(header, "\n/* Left out:", absent, " */\n", NULL);

	return interrupt_check(error) &&
		   git_tree_write(git_tree, HOOKS_HEADER, marked, error);
}

bool
instrument_tree(GitTree *git_tree, char *const *leave_out,
				const FetchOptions *fetch, GError **error)
{
	g_autofree char *version = git_tree_version(git_tree);
	g_autoptr(GPtrArray) modules = patch_queue_module_files();
	g_autoptr(GString) absent = g_string_new(NULL);
	g_autofree char *top = shipped_path(".");
	g_autoptr(GPtrArray) all = NULL;
	const Series *nearest;
	const char *name;
	json_t *path;

	json_object_clear(git_tree->misfits);
	if (git_tree_has(git_tree, "contrib/pg_dyno"))
		return true;
	if (!interrupt_check(error))
		return false;
	if (text_capture_number("^(\\d{1,4})", version, 0) < OLDEST_FOR_MODULES)
		return refuse_tree(git_tree,
						   "pg_dyno needs PostgreSQL " G_STRINGIFY(
							   OLDEST_FOR_MODULES) " or later",
						   error);
	if (!(all = nearest_series(version, error)))
		return false;
	nearest = all->pdata[0];
	if (!check_names(nearest->patches, leave_out, error) ||
		!git_tree_add(git_tree, top, strlist_vector(modules), error))
		return false;

	json_object_foreach(nearest->patches, name, path)
	{
		bool is_wanted =
			!leave_out ||
			!g_strv_contains((const char *const *) leave_out, name);

		if (is_wanted && !add_hook(git_tree, all, name, fetch, error))
			return false;
		if (json_object_get(git_tree->misfits, MODULES))
			return refuse_tree(git_tree,
							   json_text_at(git_tree->misfits, MODULES), error);
		if (!is_wanted || json_object_get(git_tree->misfits, name))
			g_string_append_printf(absent, " %s", name);
	}
	return absent->len == 0 || mark_module(git_tree, absent->str, error);
}

void
instrument_note_misfits(const GitTree *git_tree, char ***leave_out)
{
	g_autoptr(GPtrArray) all =
		strlist_new(leave_out ? (const char *const *) *leave_out : NULL);
	const char *name;
	json_t *reason;

	json_object_foreach(git_tree->misfits, name, reason)
	{
		console_note("leaving out the hook %s, which does not fit %s: %s", name,
					 git_tree->name, json_string_value(reason));
		strlist_add(all, ARGV(name));
	}
	if (!leave_out || all->len == 0)
		return;
	g_strfreev(*leave_out);
	*leave_out = g_strdupv((char **) strlist_vector(all));
}
