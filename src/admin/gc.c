/*
 * gc.c
 *	  Removing unused builds, caches and leftovers from the home directory.
 *
 * Only known kinds of entry are removed.  The store, the results of Slurm jobs
 * that are not yet imported, and the user's own files are therefore safe.
 */
#include "admin/gc.h"

#include "build/eviction.h"
#include "cluster/named.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/lock.h"
#include "common/scratch.h"
#include "common/text.h"

typedef struct GcState
{
	bool dry_run;
	json_t *summary;
	GHashTable *counted; /* inodes: builds share files by hard links */
	double bytes;		 /* of the tree that is being counted */
} GcState;

static bool
count_file(const char *path, const struct stat *status, void *arg)
{
	GcState *state = arg;

	if (g_hash_table_add(state->counted, GSIZE_TO_POINTER(status->st_ino)))
		state->bytes += (double) status->st_size;
	return true;
}

static double
unshared_bytes(GcState *state, const char *path)
{
	state->bytes = 0;
	tree_walk(path, count_file, state);
	return state->bytes;
}

static void
note_removed(GcState *state, const char *folder, const char *name, double bytes)
{
	g_autofree char *what = path_join(folder, name);
	json_t *item = json_object();

	json_put_text(item, "what", what);
	json_put_number(item, "bytes", bytes);
	json_append_at(state->summary, "removed", item);
	json_add_number(state->summary, "bytes", bytes);
}

static void
note_kept(GcState *state, const char *folder, const char *name, const char *why)
{
	g_autofree char *what = path_join(folder, name);
	json_t *item = json_object();

	json_put_text(item, "what", what);
	json_put_text(item, "why", why);
	json_append_at(state->summary, "kept", item);
}

static bool
collect_clusters(GcState *state, GError **error)
{
	g_autoptr(json_t) clusters = named_list();
	json_t *cluster;
	size_t i;

	json_array_foreach(clusters, i, cluster)
	{
		const char *name = json_text_at(cluster, "name");
		double bytes;

		if (!named_is_abandoned(json_text_at(cluster, "directory")))
		{
			note_kept(state, "clusters", name,
					  "only \"pgdyno cluster destroy\" removes a cluster");
			continue;
		}
		bytes = unshared_bytes(state, json_text_at(cluster, "directory"));
		if (!state->dry_run && !named_destroy(name, error))
			return false;
		note_removed(state, "clusters", name, bytes);
	}
	return true;
}

static bool
has_entries(const char *folder)
{
	g_autofree char *dir = home_peek(folder);
	g_autoptr(GPtrArray) names = dir ? dir_list(dir) : strlist_new(NULL);

	return names->len > 0;
}

/* Asked at the last moment, since a cluster can be made while we work. */
static char *
reason_to_keep(const char *entry)
{
	g_autoptr(json_t) clusters = named_list();
	json_t *cluster;
	size_t i;

	json_array_foreach(clusters, i, cluster)
	{
		if (named_needs(json_text_at(cluster, "directory"), entry))
			return g_strdup_printf("the cluster \"%s\" needs it",
								   json_text_at(cluster, "name"));
	}

	/* Slurm jobs get their own copies of every other kind of build. */
	return text_matches("/release-[^/]*$", entry) && has_entries("campaigns")
			   ? g_strdup("unfinished Slurm jobs may need it")
			   : NULL;
}

/* Returns whether a command is using any. */
static bool
collect_builds(GcState *state)
{
	g_autofree char *builds = home_peek("builds");
	g_autoptr(GPtrArray) names = builds ? dir_list(builds) : strlist_new(NULL);
	bool any_in_use = false;

	for (guint i = 0; i < names->len && interrupt_check(NULL); i++)
	{
		g_autofree char *entry = path_join(builds, names->pdata[i]);
		g_autofree char *why = NULL;
		double bytes;

		any_in_use |= !evict_entry(entry, true);
		if (!eviction_is_entry(entry))
			continue;
		bytes = unshared_bytes(state, entry);
		if (!(why = reason_to_keep(entry)) &&
			evict_entry(entry, state->dry_run))
			note_removed(state, "builds", names->pdata[i], bytes);
		else
			note_kept(state, "builds", names->pdata[i],
					  why ? why : "it is in use, or cannot be removed");
	}
	return any_in_use;
}

/*
 * In a directory that is not ours alone, "logs" or "sources" may be the user's.
 */
static bool
is_ours_alone(const char *home)
{
	g_autoptr(GPtrArray) names = dir_list(home);

	for (guint i = 0; i < names->len; i++)
		if (!text_matches(
				"^(builds|campaigns|ccache|clusters|conda|counts|links|logs|"
				"results\\.db.*|sources|tmp|traces|tracks)\\z",
				names->pdata[i]))
			return false;
	return g_ptr_array_find_with_equal_func(names, "ccache", g_str_equal,
											NULL) ||
		   g_ptr_array_find_with_equal_func(names, "results.db", g_str_equal,
											NULL);
}

static bool
collect_cache(GcState *state, const char *name, bool in_use, GError **error)
{
	g_autofree char *home = home_peek(".");
	g_autofree char *dir = home ? path_join(home, name) : NULL;
	g_auto(Fd) unused = dir ? lock_try(dir) : -1;

	if (!dir || !path_exists(dir))
		return true;
	if (in_use || unused < 0 || !is_ours_alone(home))
	{
		note_kept(state, name, "",
				  is_ours_alone(home)
					  ? "another pgdyno command is running"
					  : "the home directory has files that pgdyno did not "
						"make, so this may be yours too");
		return true;
	}
	note_removed(state, name, "", unshared_bytes(state, dir));
	return state->dry_run || tree_remove(dir, error);
}

json_t *
gc_run(bool all, bool dry_run, GError **error)
{
	g_autoptr(json_t) summary =
		json_pack("{s:i, s:[], s:[]}", "bytes", 0, "removed", "kept");
	g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
	GcState state = {dry_run, summary, counted, 0};
	double scratch = scratch_sweep(dry_run ? SWEEP_COUNT : SWEEP_ALL);
	bool in_use;

	if (scratch > 0)
		note_removed(&state, "tmp", "", scratch);
	if (!collect_clusters(&state, error))
		return NULL;
	in_use = collect_builds(&state) || (!dry_run && has_entries("tmp"));

	/* ccache goes last: it may be all that shows the home to be ours. */
	for (const char *const *name =
			 ARGV("sources", "conda", "counts", "logs", "ccache");
		 all && *name; name++)
		if (!collect_cache(&state, *name, in_use, error))
			return NULL;
	return interrupt_check(error) ? g_steal_pointer(&summary) : NULL;
}
