/*
 * eviction.c
 *	  Limiting the disk space of cached revisions and received builds.
 */
#include "build/eviction.h"

#include <stdio.h>

#include "build/manifest.h"
#include "common/files.h"
#include "common/json.h"
#include "common/lock.h"
#include "common/text.h"

#define DEFAULT_CACHE_MB 5000
#define MOST_WORK_TREES 10

#define EVICTABLE                                                              \
	"(" REVISION_ENTRY "[0-9a-f]{16}|" RECEIVED_ENTRY "[0-9a-f]{20})"
#define PERMANENT "(\\d[\\w.]*-|" WORK_TREE_ENTRY ")[0-9a-f]{16}"
#define BEING_REMOVED "(\\.\\d+\\.doomed)"

bool
eviction_limit(double *bytes, GError **error)
{
	const char *chosen = g_getenv("PGDYNO_CACHE_MB");
	guint64 megabytes = DEFAULT_CACHE_MB;

	if (chosen && *chosen &&
		!g_ascii_string_to_unsigned(chosen, 10, 0, G_MAXINT64, &megabytes,
									NULL))
		return refuse(
			error, "PGDYNO_CACHE_MB is \"%s\", and not a number of megabytes",
			chosen);
	*bytes = (double) megabytes * 1024 * 1024;
	return true;
}

/* A user might well name a build "release-17.4" too, but not lock it. */
bool
eviction_is_entry(const char *path)
{
	g_autofree char *lock_path = g_strconcat(path, ".lock", NULL);

	return text_matches("/(" EVICTABLE "|" PERMANENT ")" BEING_REMOVED "*\\z",
						path) ||
		   text_matches("/release-\\d+\\.\\d+" BEING_REMOVED "+\\z", path) ||
		   (text_matches("/release-\\d+\\.\\d+\\z", path) &&
			path_exists(lock_path));
}

/* A path that is not there is free. */
static bool
take_if_there(const char *path, Fd *lock)
{
	return !path_exists(path) || (*lock = lock_try(path)) >= 0;
}

bool
evict_entry(const char *entry, bool only_asking)
{
	g_autofree char *prefix = path_join(entry, "install");
	g_autofree char *lock_path = g_strconcat(entry, ".lock", NULL);
	g_autofree char *renamed = g_strdup_printf("%s.%d.doomed", entry, getpid());
	g_auto(Fd) build_lock = -1;
	g_auto(Fd) entry_lock = -1;
	g_auto(Fd) install_lock = -1;

	/* Rename first, so that a partly removed entry is never used. */
	return take_if_there(lock_path, &build_lock) &&
		   take_if_there(entry, &entry_lock) &&
		   take_if_there(prefix, &install_lock) &&
		   (only_asking ||
			(rename(entry, renamed) == 0 && tree_remove(renamed, NULL)));
}

/* The "dir" of each entry of a kind that may go, the last used first */
static json_t *
list_evictable(const char *builds, const char *kind)
{
	g_autoptr(GPtrArray) names = dir_list(builds);
	g_autoptr(json_t) entries = json_array();
	g_autofree char *pattern =
		g_strconcat("^", kind, BEING_REMOVED "*\\z", NULL);

	for (guint i = 0; i < names->len; i++)
	{
		g_autofree char *dir = path_join(builds, names->pdata[i]);
		g_autofree char *mark = path_join(dir, "kept");
		struct stat status;

		if (text_matches(pattern, names->pdata[i]) && !path_exists(mark) &&
			stat(dir, &status) == 0)
			json_array_append_new(entries,
								  json_pack("{s:s, s:I}", "dir", dir, "used",
											(json_int_t) status.st_mtime));
	}
	return json_largest(entries, "used", json_array_size(entries));
}

void
evict_work_trees(const char *builds)
{
	g_autoptr(json_t) newest_first =
		list_evictable(builds, WORK_TREE_ENTRY "[0-9a-f]{16}");

	for (size_t i = MOST_WORK_TREES; i < json_array_size(newest_first); i++)
		evict_entry(json_text_at(json_array_get(newest_first, i), "dir"),
					false);
}

void
evict(const char *builds, double limit)
{
	g_autoptr(json_t) newest_first = list_evictable(builds, EVICTABLE);
	json_t *entry;
	size_t i;

	json_array_foreach(newest_first, i, entry)
	{
		const char *dir = json_text_at(entry, "dir");

		if ((limit -= manifest_bytes(dir)) < 0)
			evict_entry(dir, false);
	}
}
