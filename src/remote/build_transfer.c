/*
 * build_transfer.c
 *	  Copying a build to another machine.
 *
 * The copy is kept there as builds/received-STAMP/install.  It is unpacked
 * elsewhere and then renamed, so that a partial copy is never used.
 */
#include "remote/build_transfer.h"

#include "build/eviction.h"
#include "build/manifest.h"
#include "common/command.h"
#include "common/json.h"
#include "common/lock.h"
#include "common/scratch.h"
#include "common/text.h"

#define STAMP_LENGTH 20

bool
build_transfer_cell(const Cell *cell, json_t *prefixes, BuildSender send_build,
					void *arg, GError **error)
{
	for (int side = 0; side < cell->nsides; side++)
		for (const Build *build = cell->sides[side].build; build;
			 build = build->trusted)
		{
			g_autofree char *prefix = NULL;

			if (json_object_get(prefixes, build->prefix))
				continue;
			if (!(prefix = send_build(build, arg, error)))
				return false;
			json_put_text(prefixes, build->prefix, prefix);
		}
	return true;
}

static bool
stamp_file(const char *path, const struct stat *status, void *checksum)
{
	g_autofree char *line = g_strdup_printf("%s/%jd/%jd", strrchr(path, '/'),
											(intmax_t) status->st_size,
											(intmax_t) status->st_mtime);

	g_checksum_update(checksum, (const guchar *) line, -1);
	return true;
}

char *
build_transfer_stamp(const char *prefix)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);

	tree_walk(prefix, stamp_file, checksum);
	return g_strndup(g_checksum_get_string(checksum), STAMP_LENGTH);
}

const char *
build_transfer_release(const Build *build)
{
	return g_str_has_prefix(build->spec, "release:") && !build->original
			   ? build->spec + strlen("release:")
			   : NULL;
}

static char *
entry_of(const char *stamp, GError **error)
{
	g_autofree char *builds = home_dir("builds", error);

	if (builds && !text_matches("^[0-9a-f]+\\z", stamp))
		refuse(error, "\"%s\" is not the stamp of a build", stamp);
	else if (builds)
		return g_strconcat(builds, "/" RECEIVED_ENTRY, stamp, NULL);
	return NULL;
}

char *
build_transfer_find(const char *stamp)
{
	g_autofree char *entry = entry_of(stamp, NULL);
	g_autofree char *prefix = entry ? path_join(entry, "install") : NULL;
	Fd hold = entry ? lock_share(entry, NULL) : -1;

	if (hold >= 0 && path_exists(prefix) && manifest_check(entry, NULL))
	{
		futimens(hold, NULL);
		return g_steal_pointer(&prefix);
	}
	if (hold >= 0)
		close(hold);
	return NULL;
}

bool
build_transfer_pack(const Build *build, const char *path, GError **error)
{
	return command_require("tar", "tar", error) &&
		   command_run(&(Command){.argv = ARGV("tar", "-c", "--force-local",
											   "-f", path, "."),
								  .dir = build->prefix},
					   NULL, error);
}

bool
build_transfer_receive(const char *stamp, GError **error)
{
	g_autofree char *entry = entry_of(stamp, error);
	g_autoptr(Scratch) scratch = entry ? scratch_new(error) : NULL;
	g_autofree char *staging =
		scratch ? path_join(scratch->dir, "install") : NULL;
	g_autofree char *prefix = scratch ? path_join(entry, "install") : NULL;
	g_autofree char *builds = scratch ? g_path_get_dirname(entry) : NULL;
	g_auto(Fd) hold = -1;
	double limit = 0;

	if (!scratch || !eviction_limit(&limit, error) ||
		!dir_make(staging, error) ||
		!command_run(
			&(Command){.argv = ARGV("tar", "-x", "--no-same-owner", "-f", "-"),
					   .dir = staging,
					   .shares_input = true},
			NULL, error) ||
		!tree_flush(staging, error) || !dir_make(entry, error) ||
		(hold = lock_share(entry, error)) < 0 || !tree_remove(prefix, error) ||
		!manifest_install(staging, entry, error))
		return false;
	evict(builds, limit);
	return true;
}
