/*
 * tarball.c
 *	  Getting upstream's source, and making sure that it is what was pinned.
 *
 * The cache names a tarball by its checksum.  Debian drops a minor release
 * when the next comes out; a substitute that the user accepted is noted in
 * the cache, so that later commands need not be told again.
 */
#include "source/tarball.h"

#include <archive_entry.h>
#include <stdio.h>

#include "common/archive.h"
#include "common/command.h"
#include "common/console.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/lock.h"
#include "common/scratch.h"
#include "source/debian.h"

#define LIMIT_MB 256

#define SUBSTITUTE_FORMAT 1

static Tarball *
tarball_new(const char *cache, const char *version, const char *sha256)
{
	Tarball *tarball = g_new(Tarball, 1);

	tarball->path = g_strdup_printf("%s/postgresql-%s-%.12s.tar.bz2", cache,
									version, sha256);
	tarball->version = g_strdup(version);
	tarball->sha256 = g_strdup(sha256);
	return tarball;
}

void
tarball_free(Tarball *tarball)
{
	g_free(tarball->path);
	g_free(tarball->version);
	g_free(tarball->sha256);
	g_free(tarball);
}

static bool
verify(const char *path, const char *origin, const Tarball *expected,
	   GError **error)
{
	g_autofree char *sha256 = file_sha256(path, error);

	return sha256 &&
		   (streq(sha256, expected->sha256) ||
			fail(error, "%s has the wrong checksum for PostgreSQL %s", origin,
				 expected->version) ||
			error_detail(error, "its SHA-256 is %s", sha256) ||
			error_detail(error, "it should be   %s", expected->sha256));
}

static bool
move_into_cache(const char *path, const char *origin, const Tarball *tarball,
				GError **error)
{
	return verify(path, origin, tarball, error) &&
		   (rename(path, tarball->path) == 0 ||
			fail_errno(error, "create", tarball->path));
}

static bool
from_user(const char *path, const Tarball *tarball, GError **error)
{
	g_autoptr(GError) problem = NULL;
	g_autofree char *bytes = NULL;
	struct stat status;
	gsize length;

	if (stat(path, &status) == 0 &&
		(!S_ISREG(status.st_mode) || status.st_size > (off_t) LIMIT_MB << 20))
		return refuse(error, "\"%s\" is not a file of at most %d MB", path,
					  LIMIT_MB) ||
			   error_hint(error,
						  "--tarball takes upstream's postgresql-%s.tar.bz2",
						  tarball->version);
	if (!verify(path, path, tarball, &problem))
		return refuse(error, "%s", problem->message) ||
			   error_inherit(error, problem) ||
			   error_hint(error,
						  "--tarball takes upstream's postgresql-%s.tar.bz2",
						  tarball->version);
	return g_file_get_contents(path, &bytes, &length, error) &&
		   g_file_set_contents(tarball->path, bytes, (gssize) length, error);
}

static bool
from_debian(const json_t *offer, const char *dir, const Tarball *tarball,
			GError **error)
{
	g_autofree char *path = debian_download(offer, dir, error);

	return path &&
		   move_into_cache(path, json_text_at(offer, "file"), tarball, error);
}

static bool
from_site(const char *url, const char *dir, const Tarball *tarball,
		  GError **error)
{
	g_autofree char *path = path_join(dir, "download");

	return command_require("curl", "curl", error) &&
		   command_run(&(Command){.argv = ARGV("curl", "--fail", "--silent",
											   "--show-error", "--location",
											   "--connect-timeout", "20",
											   "--speed-time", "60", "--output",
											   path, "--url", url)},
					   NULL, error) &&
		   move_into_cache(path, url, tarball, error);
}

static char *
substitute_path(const char *cache, const Pin *pin)
{
	return g_strdup_printf("%s/instead-of-%s.json", cache, pin->version);
}

static Tarball *
accepted_substitute(const char *cache, const Pin *pin)
{
	g_autofree char *path = substitute_path(cache, pin);
	g_autoptr(json_t) offer =
		json_read_versioned(path, SUBSTITUTE_FORMAT, NULL);
	g_autoptr(Tarball) tarball = NULL;

	if (!json_text_at(offer, "version") || !json_text_at(offer, "sha256"))
		return NULL;
	tarball = tarball_new(cache, json_text_at(offer, "version"),
						  json_text_at(offer, "sha256"));
	if (!path_exists(tarball->path))
		return NULL;
	console_note("using PostgreSQL %s in place of the pinned %s",
				 tarball->version, pin->version);
	return g_steal_pointer(&tarball);
}

static Tarball *
accept_substitute(const char *cache, const Pin *pin, json_t *offer,
				  const char *dir, GError **error)
{
	g_autofree char *path = substitute_path(cache, pin);
	g_autoptr(Tarball) tarball = tarball_new(
		cache, json_text_at(offer, "version"), json_text_at(offer, "sha256"));

	json_put_number(offer, "format", SUBSTITUTE_FORMAT);
	if (!from_debian(offer, dir, tarball, error) ||
		!json_write_file(path, offer, error))
		return NULL;
	return accepted_substitute(cache, pin);
}

static Tarball *
download(const char *cache, const Pin *pin, const FetchOptions *options,
		 GError **error)
{
	g_autoptr(Tarball) pinned = tarball_new(cache, pin->version, pin->sha256);
	g_autoptr(Scratch) scratch = scratch_new(error);
	g_autoptr(GError) debian_error = NULL;
	g_autoptr(GError) site_error = NULL;
	g_autoptr(json_t) offer = NULL;
	bool other_minor;

	if (!scratch)
		return NULL;
	console_note("fetching the source of PostgreSQL %s", pin->version);

	offer = debian_find(pin, scratch->dir, &debian_error);
	other_minor = offer && !streq(json_text_at(offer, "version"), pin->version);
	if (other_minor)
		fail(&debian_error, "it has %s instead",
			 json_text_at(offer, "version"));
	else if (offer && from_debian(offer, scratch->dir, pinned, &debian_error))
		return g_steal_pointer(&pinned);

	if (from_site(pin->url, scratch->dir, pinned, &site_error))
		return g_steal_pointer(&pinned);
	if (!interrupt_check(error))
		return NULL;
	if (other_minor && options->accept_minor)
		return accept_substitute(cache, pin, offer, scratch->dir, error);

	fail(error, "could not fetch the source of PostgreSQL %s", pin->version);
	g_prefix_error(&debian_error, "from Debian's mirror: ");
	g_prefix_error(&site_error, "from upstream's site: ");
	error_caused_by(error, debian_error);
	error_caused_by(error, site_error);
	error_hint(
		error,
		"check the network, or get %s elsewhere and pass it with --tarball",
		pin->url);
	if (other_minor)
		error_hint(error, "or add --accept-minor to use Debian's %s",
				   json_text_at(offer, "version"));
	return NULL;
}

Tarball *
tarball_get(const Pin *pin, const FetchOptions *options, GError **error)
{
	g_autofree char *cache = home_dir("sources", error);
	g_autoptr(Tarball) pinned = NULL;
	g_auto(Fd) lock = -1;
	Tarball *substitute;

	if (!cache ||
		(lock = lock_take(cache, "another pgdyno's download", error)) < 0)
		return NULL;

	pinned = tarball_new(cache, pin->version, pin->sha256);
	if (options->tarball && !from_user(options->tarball, pinned, error))
		return NULL;
	if (path_exists(pinned->path))
		return g_steal_pointer(&pinned);
	substitute = accepted_substitute(cache, pin);
	return substitute ? substitute : download(cache, pin, options, error);
}

bool
tarball_unpack(const Tarball *tarball, const char *dir, GError **error)
{
	g_autoptr(ArchiveReader) reader = archive_read_new();
	struct archive_entry *entry;
	int status;

	if (!verify(tarball->path, tarball->path, tarball, error))
		return error_hint(error, "remove that file, and it is fetched again");

	archive_read_support_filter_all(reader);
	archive_read_support_format_tar(reader);
	status = archive_read_open_filename(reader, tarball->path, 1 << 16);
	while (status == ARCHIVE_OK &&
		   (status = archive_read_next_header(reader, &entry)) == ARCHIVE_OK)
	{
		const char *inside = strchr(archive_entry_pathname(entry), '/');
		g_autofree char *path = path_join(dir, inside ? inside : "");

		if (!interrupt_check(error))
			return false;

		/* make must see shipped generated files as newer than their inputs. */
		archive_entry_set_pathname(entry, path);
		status = archive_read_extract(reader, entry,
									  ARCHIVE_EXTRACT_TIME |
										  ARCHIVE_EXTRACT_SECURE_NODOTDOT);
	}
	return status == ARCHIVE_EOF ||
		   fail(error, "could not unpack \"%s\": %s", tarball->path,
				archive_error_string(reader));
}
