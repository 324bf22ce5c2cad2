/*
 * manifest.c
 *	  The list of a cached build's files, which shows damage to it.
 */
#include "build/manifest.h"

#include <stdio.h>

#include "common/files.h"
#include "common/json.h"

#define MANIFEST_FORMAT 1

typedef struct Listing
{
	size_t top_length;
	json_t *sizes;
} Listing;

static bool
list_size(const char *path, const struct stat *status, void *arg)
{
	const Listing *listing = arg;

	json_put_number(listing->sizes, path + listing->top_length + 1,
					(double) status->st_size);
	return true;
}

bool
manifest_install(const char *staged, const char *entry, GError **error)
{
	g_autofree char *path = path_join(entry, MANIFEST_FILE);
	g_autofree char *prefix = path_join(entry, "install");
	g_autoptr(json_t) manifest =
		json_pack("{s:i, s:{}}", "format", MANIFEST_FORMAT, "sizes");

	tree_walk(staged, list_size,
			  &(Listing){strlen(staged), json_object_get(manifest, "sizes")});
	return json_write_file(path, manifest, error) &&
		   (rename(staged, prefix) == 0 || fail_errno(error, "create", prefix));
}

static bool
check_sizes(const char *entry, json_t *sizes, GError **error)
{
	const char *name;
	json_t *size;

	json_object_foreach(sizes, name, size)
	{
		g_autofree char *path = path_join(entry, "install", name);
		struct stat status;

		if (lstat(path, &status) != 0 ||
			status.st_size != json_integer_value(size))
			return fail(error, "%s is missing, or has changed", name);
	}
	return true;
}

double
manifest_bytes(const char *entry)
{
	g_autofree char *path = path_join(entry, MANIFEST_FILE);
	g_autoptr(json_t) manifest =
		json_read_versioned(path, MANIFEST_FORMAT, NULL);
	double bytes = 0;
	const char *name;
	json_t *size;

	json_object_foreach(json_object_get(manifest, "sizes"), name, size)
		bytes += json_number_value(size);
	return manifest ? bytes : tree_bytes(entry);
}

bool
manifest_check(const char *entry, GError **error)
{
	g_autofree char *path = path_join(entry, MANIFEST_FILE);
	g_autoptr(json_t) manifest = NULL;

	if (!path_exists(path) ||
		((manifest = json_read_versioned(path, MANIFEST_FORMAT, error)) &&
		 check_sizes(entry, json_object_get(manifest, "sizes"), error)))
		return true;
	g_prefix_error(error, "a cached build is damaged: ");
	return error_hint(error,
					  "remove \"%s\", or run pgdyno gc; it is then built again",
					  entry);
}
