/*
 * debian.c
 *	  PostgreSQL's tarball from Debian's source package.
 *
 * Many machines can reach a package mirror and nothing else.  apt knows how,
 * proxies included, and checks the signatures.  It gets a source list and
 * state of its own here, so the system's stay as they are.
 */
#include "source/debian.h"

#include "common/command.h"
#include "common/files.h"
#include "common/json.h"

/* The system's hooks would refresh the system's caches from our lists. */
static const char apt_overrides[] = "#clear APT::Update::Pre-Invoke;\n"
									"#clear APT::Update::Post-Invoke;\n"
									"#clear APT::Update::Post-Invoke-Success;\n"
									"Acquire::Retries \"1\";\n"
									"Acquire::http::Timeout \"30\";\n";

static bool
run_apt(const char *dir, const char *program, const char *const *more,
		char **output, GError **error)
{
	g_autoptr(GPtrArray) args =
		strlist_new(ARGV(program, "-q", "-c", "apt.conf"));
	g_auto(GStrv) env = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);

	strlist_printf(args, "-oDir::Etc::SourceList=%s/sources.list", dir);
	strlist_printf(args, "-oDir::Etc::SourceParts=%s/none", dir);
	strlist_printf(args, "-oDir::State::Lists=%s/lists", dir);
	strlist_printf(args, "-oDir::Cache=%s/cache", dir);
	strlist_add(args, more);
	return command_run(
		&(Command){.argv = strlist_vector(args), .dir = dir, .env = env},
		output, error);
}

/* The configured archives that could be Debian's own, by their suites. */
static GPtrArray *
configured_mirrors(GError **error)
{
	g_autoptr(GPtrArray) mirrors = strlist_new(NULL);
	g_autofree char *codename = g_get_os_info(G_OS_INFO_KEY_VERSION_CODENAME);
	g_autofree char *targets = NULL;
	g_auto(GStrv) lines = NULL;

	if (!command_require("apt-get", "apt", error) ||
		!command_run(
			&(Command){.argv = ARGV("apt-get", "indextargets",
									"--no-release-info", "--format",
									"$(REPO_URI) $(RELEASE) $(COMPONENT)")},
			&targets, error))
		return NULL;

	lines = g_strsplit(targets, "\n", -1);
	for (int i = 0; lines[i]; i++)
	{
		g_auto(GStrv) fields = g_strsplit(lines[i], " ", -1);

		if (g_strv_length(fields) == 3 && streq(fields[2], "main") &&
			g_strv_contains(ARGV("stable", "oldstable", "testing", "unstable",
								 "sid", codename),
							fields[1]) &&
			!g_ptr_array_find_with_equal_func(mirrors, fields[0], g_str_equal,
											  NULL))
			strlist_add(mirrors, ARGV(fields[0]));
	}
	if (mirrors->len > 0)
		return g_steal_pointer(&mirrors);
	fail(error, "apt has no Debian mirror configured");
	return NULL;
}

/* As "~" does in Debian's versions, "-" sorts a beta before its release. */
static char *
sort_key(const char *version)
{
	GString *key = g_string_new(version);

	g_string_replace(key, "beta", "-beta", 1);
	g_string_replace(key, "rc", "-rc", 1);
	return g_string_free(key, FALSE);
}

static bool
is_later(const char *version, const char *other)
{
	g_autofree char *key = sort_key(version);
	g_autofree char *other_key = sort_key(other);

	return strverscmp(key, other_key) > 0;
}

void
debian_choose_offer(const Pin *pin, const char *stanzas, json_t **best)
{
	g_autoptr(GRegex) pattern = g_regex_new(
		"^Version: (\\S+)$(?:\\n.+)*?\\n ([0-9a-f]{64}) \\d+ "
		"(postgresql-\\d+_(\\d+(?:\\.|~beta|~rc)\\d+)\\.orig\\.tar\\.bz2)$",
		G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	for (g_regex_match(pattern, stanzas, 0, &match);
		 g_match_info_matches(match); g_match_info_next(match, NULL))
	{
		g_auto(GStrv) found = g_match_info_fetch_all(match);
		g_autoptr(GString) version = g_string_new(found[4]);

		/* Debian's 19~beta1 is upstream's 19beta1. */
		g_string_replace(version, "~", "", 1);
		if (*best && !streq(found[2], pin->sha256) &&
			(streq(json_text_at(*best, "sha256"), pin->sha256) ||
			 !is_later(version->str, json_text_at(*best, "version"))))
			continue;
		json_decref(*best);
		*best = json_pack("{s:s++++, s:s, s:s, s:s}", "package", "postgresql",
						  "-", pin->major, "=", found[1], "sha256", found[2],
						  "file", found[3], "version", version->str);
	}
}

static json_t *
search_mirror(const Pin *pin, const char *mirror, const char *dir,
			  GError **error)
{
	g_autofree char *list = path_join(dir, "sources.list");
	g_autofree char *package = g_strconcat("postgresql-", pin->major, NULL);
	g_autoptr(GString) entries = g_string_new(NULL);
	g_autoptr(GError) problem = NULL;
	json_t *best = NULL;

	for (char **suite = pin->debian_suites; *suite; suite++)
	{
		g_autofree char *stanzas = NULL;
		gsize working = entries->len;

		g_string_append_printf(entries, "deb-src [signed-by=%s] %s %s main\n",
							   pin->debian_keyring, mirror, *suite);
		g_clear_error(&problem);
		if (file_write(list, entries->str, 0644, &problem) &&
			run_apt(dir, "apt-get",
					ARGV("update", "-oAPT::Update::Error-Mode=any"), NULL,
					&problem) &&
			run_apt(dir, "apt-cache", ARGV("showsrc", "--only-source", package),
					&stanzas, &problem))
			debian_choose_offer(pin, stanzas, &best);
		else
			g_string_truncate(entries, working);
		if (streq(json_text_at(best, "sha256"), pin->sha256))
			break;
	}

	if (best && !file_write(list, entries->str, 0644, error))
		g_clear_pointer(&best, json_decref);
	else if (!best && problem)
		g_propagate_error(error, g_steal_pointer(&problem));
	else if (!best)
		fail(error, "%s has no source package %s", mirror, package);
	return best;
}

json_t *
debian_find(const Pin *pin, const char *dir, GError **error)
{
	g_autoptr(GPtrArray) mirrors = configured_mirrors(error);
	g_autofree char *overrides = path_join(dir, "apt.conf");

	if (!mirrors || !file_write(overrides, apt_overrides, 0644, error))
		return NULL;
	for (const char *const *name =
			 ARGV("none", "lists/partial", "cache/archives/partial");
		 *name; name++)
	{
		g_autofree char *path = path_join(dir, *name);

		if (!dir_make(path, error))
			return NULL;
	}

	for (guint i = 0; i < mirrors->len; i++)
	{
		json_t *offer = search_mirror(pin, mirrors->pdata[i], dir,
									  i == mirrors->len - 1 ? error : NULL);

		if (offer)
			return offer;
	}
	return NULL;
}

char *
debian_download(const json_t *offer, const char *dir, GError **error)
{
	if (!run_apt(dir, "apt-get",
				 ARGV("source", "--download-only", "--only-source",
					  json_text_at(offer, "package")),
				 NULL, error))
		return NULL;
	return path_join(dir, json_text_at(offer, "file"));
}
