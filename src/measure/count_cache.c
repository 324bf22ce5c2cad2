/*
 * count_cache.c
 *	  The cache of counts, which lets a base be counted once.
 *
 * Each repeat of each count is a file in the home's counts/.  The key includes
 * pgdyno's own source, so no version reads what another wrote.
 */
#include "measure/count_cache.h"

#include <fcntl.h>

#include "common/command.h"
#include "common/home.h"
#include "common/json.h"
#include "config.h"
#include "store/machine.h"
#include "workload/workload_pack.h"

#define CACHE_FORMAT 1
#define CACHE_LIMIT_BYTES (512.0 * 1024 * 1024)

static void
add_files(GChecksum *checksum, const char *path)
{
	g_autofree char *listing = tree_listing(path);

	g_checksum_update(checksum, (const guchar *) listing, -1);
}

/* The same suite must be found again from any current directory. */
static json_t *
workload_inputs(const Workload *workload)
{
	json_t *packed = workload_pack(workload);

	for (const char *const *key = ARGV("setup", "before"); *key; key++)
	{
		json_t *setup = json_object_get(packed, *key);

		if (!json_flag_at(setup, "uses_directory") &&
			!json_flag_at(setup, "is_incomplete"))
			json_object_del(setup, "directory");
	}
	return packed;
}

char *
count_cache_key(const Cell *cell, const Method *method)
{
	const Side *side = &cell->sides[0];
	const GArray *steps = cell->workload->program->steps;
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
	g_autofree char *digest = workload_digest(cell->workload);
	g_autofree char *valgrind = g_find_program_in_path("valgrind");

	/* libc chooses its string functions by the CPU. */
	g_autoptr(json_t) machine = machine_describe("/");
	g_autoptr(json_t) inputs = json_pack(
		"[s, O, s?, o, s, O, O, O, i, i, i, i, b]", PGDYNO_SOURCE,
		side->initdb_args, json_text_at(machine, "cpu"),
		workload_inputs(cell->workload), digest, cell->variables,
		side->base_settings, side->settings, cell->cache, method->counter,
		method->transactions, method->repeat, method->screens);
	g_autofree char *text = json_dumps(inputs, JSON_SORT_KEYS);

	g_checksum_update(checksum, (const guchar *) text, -1);
	g_checksum_update(checksum, (const guchar *) build_listing(side->build),
					  -1);
	for (guint i = 0; i < steps->len; i++)
		if (g_array_index(steps, Step, i).copy_file)
			add_files(checksum, g_array_index(steps, Step, i).copy_file);

	/* This is rewritten whenever a system library is installed or upgraded. */
	add_files(checksum, "/etc/ld.so.cache");
	if (valgrind)
		add_files(checksum, valgrind);
	return g_strdup(g_checksum_get_string(checksum));
}

/* NULL if it is not there.  The time of a file is that of its last use. */
static char *
use_entry(const char *key)
{
	g_autofree char *dir = home_peek("counts");
	g_autofree char *path = dir ? path_join(dir, key) : NULL;

	return path && utimensat(AT_FDCWD, path, NULL, 0) == 0
			   ? g_steal_pointer(&path)
			   : NULL;
}

bool
count_cache_has(const char *key)
{
	g_autofree char *path = use_entry(key);

	return path != NULL;
}

json_t *
count_cache_get(const char *key)
{
	g_autofree char *path = use_entry(key);

	return path ? json_read_versioned(path, CACHE_FORMAT, NULL) : NULL;
}

static bool
list_entry(const char *path, const struct stat *status, void *entries)
{
	return json_array_append_new(entries,
								 json_pack("{s:o, s:I, s:I}", "path",
										   json_from_bytes(path), "bytes",
										   (json_int_t) status->st_size, "used",
										   (json_int_t) status->st_mtime)) == 0;
}

static void
evict_oldest(const char *dir)
{
	g_autoptr(json_t) entries = json_array();
	g_autoptr(json_t) newest_first = NULL;
	double bytes = 0;
	json_t *entry;
	size_t i;

	tree_walk(dir, list_entry, entries);
	newest_first = json_largest(entries, "used", json_array_size(entries));
	json_array_foreach(newest_first, i, entry)
	{
		g_autofree char *path = json_to_bytes(json_object_get(entry, "path"));

		if ((bytes += json_number_at(entry, "bytes")) > CACHE_LIMIT_BYTES)
			unlink(path);
	}
}

bool
count_cache_put(const char *key, json_t *count, GError **error)
{
	g_autofree char *dir = home_dir("counts", error);
	g_autofree char *path = dir ? path_join(dir, key) : NULL;
	g_autofree char *text = NULL;

	json_put_number(count, "format", CACHE_FORMAT);
	text = json_dumps(count, JSON_COMPACT);
	if (!path || !file_write(path, text, 0600, error))
		return false;
	evict_oldest(dir);
	return true;
}
