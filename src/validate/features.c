/*
 * features.c
 *	  The optional features of PostgreSQL that a validation builds with.
 *
 * The common libraries are used wherever they are installed, since a change to
 * one file can break another that only they compile, and since one build of
 * the base then serves most series.  Features that are slow to build, or that
 * bring in whichever interpreter is on PATH, are enabled only for a series that
 * changes their code.
 */
#include "validate/features.h"

#include "build/meson.h"
#include "common/command.h"
#include "common/json.h"
#include "common/text.h"

typedef struct Feature
{
	const char *name;
	const char *option;
	const char *package; /* Debian's and Ubuntu's */

	/* Modules of pkg-config, libNAME.so, and bin/PROGRAM */
	const char *requires;

	/* Matches its files' paths, its macros, and configure's errors */
	const char *words;
	bool is_common;
	const char *suite;		  /* its tests, if they lie apart from its code */
	const char *older_option; /* for a configure without "option" */
} Feature;

static const Feature known[] = {
	{"injection points", "--enable-injection-points", NULL, "",
	 "injection.point|modules/(gin|typcache)/", .is_common = true},
	{"ssl", "--with-ssl=openssl", "libssl-dev", "openssl",
	 "openssl|(?<![a-z])ssl|pgcrypto|secure-common", .is_common = true,
	 .suite = "src/test/ssl", .older_option = "--with-openssl"},
	{"icu", "--with-icu", "libicu-dev", "icu-uc icu-i18n",
	 "(?<![a-z])icu(?![a-z])", .is_common = true, .suite = "src/test/icu"},
	{"lz4", "--with-lz4", "liblz4-dev", "liblz4", "lz4", .is_common = true},
	{"zstd", "--with-zstd", "libzstd-dev", "libzstd", "zstd",
	 .is_common = true},
	{"liburing", "--with-liburing", "liburing-dev", "liburing",
	 "(lib|io_)uring", .is_common = true},
	{"libxml", "--with-libxml", "libxml2-dev", "libxml-2.0",
	 "libxml|xml2|libxslt", .is_common = true},
	{"libxslt", "--with-libxslt", "libxslt1-dev", "libxslt", "xslt",
	 .is_common = true},
	{"gssapi", "--with-gssapi", "libkrb5-dev", "krb5-gssapi",
	 "gssapi|(?<![a-z])gss|krb5", .is_common = true,
	 .suite = "src/test/kerberos"},
	{"ldap", "--with-ldap", "libldap-dev", "libldap.so", "ldap",
	 .is_common = true, .suite = "src/test/ldap"},
	{"pam", "--with-pam", "libpam0g-dev", "libpam.so", "(?<![a-z])pam(?![a-z])",
	 .is_common = true},
	{"uuid", "--with-uuid=e2fs", "uuid-dev", "uuid",
	 "uuid-ossp|HAVE_UUID|library 'uuid'|uuid\\.h>", .is_common = true},
	{"libnuma", "--with-libnuma", "libnuma-dev", "numa", "libnuma|pg_numa",
	 .is_common = true},
	{"libcurl", "--with-libcurl", "libcurl4-openssl-dev", "libcurl",
	 "curl|libpq-oauth", .is_common = true,
	 .suite = "src/test/modules/oauth_validator"},
	{"readline", "--with-readline", "libreadline-dev", "readline", "readline",
	 .is_common = true},
	{"llvm", "--with-llvm", "llvm-dev and clang", "bin/llvm-config bin/clang",
	 "llvm|clang", .is_common = false},
	{"perl", "--with-perl", "libperl-dev", "libperl.so", "plperl|libperl",
	 .is_common = false},
	{"python", "--with-python", "python3-dev", "python3-embed", "python",
	 .is_common = false},
	{"tcl", "--with-tcl", "tcl-dev", "tcl", "(?<![a-z])(pl)?tcl",
	 .is_common = false},
	{"selinux", "--with-selinux", "libselinux1-dev", "libselinux",
	 "selinux|sepgsql", .is_common = false},
	{"systemd", "--with-systemd", "libsystemd-dev", "libsystemd", "systemd",
	 .is_common = false},
	{"nls", "--enable-nls", "gettext", "bin/msgfmt",
	 "(?<![a-z])nls(?![a-z])|gettext", .is_common = false},
};

static const Feature *
feature_of(const json_t *record)
{
	size_t i = 0;

	while (!streq(known[i].name, json_text_at(record, "name")))
		i++;
	return &known[i];
}

static bool
mentions(const char *text, const Feature *feature)
{
	g_autofree char *pattern = g_strconcat("(?i)", feature->words, NULL);

	return text_matches(pattern, text);
}

static bool
is_needed(const Feature *feature, const GPtrArray *changes)
{
	for (guint i = 0; i < changes->len; i++)
	{
		const Change *change = changes->pdata[i];
		const GArray *ranges = change->ranges;

		if (!g_str_has_prefix(change->path, "doc/") &&
			mentions(change->path, feature))
			return true;
		for (guint j = 0; ranges && j < ranges->len; j++)
			for (const Conditional *branch =
					 g_array_index(ranges, LineRange, j).branch;
				 branch; branch = branch->parent)
				if (mentions(branch->condition, feature))
					return true;
	}
	return false;
}

static bool
is_present(const char *name)
{
	g_autofree char *question = g_strconcat("-print-file-name=", name, NULL);
	g_autofree char *answer = NULL;

	if (g_str_has_prefix(name, "bin/"))
		return command_exists(name + strlen("bin/"));
	if (!g_str_has_suffix(name, ".so"))
		answer = command_ask(ARGV("pkg-config", "--exists", name));
	else if ((answer = command_ask(ARGV("cc", question))))
		return g_path_is_absolute(answer);
	return answer != NULL;
}

static bool
is_installed(const Feature *feature)
{
	g_auto(GStrv) names = g_strsplit(feature->requires, " ", -1);

	for (char **name = names; *name; name++)
		if (!is_present(*name))
			return false;
	return true;
}

/* "options" is the script "configure", or meson's file of options. */
static bool
is_offered(BuildSystem system, const char *options, const char *option)
{
	g_autofree char *name = system == BUILD_MESON && option
								? meson_option_name(option)
								: text_capture("^--\\w+-([^=]+)", option);
	g_autofree char *pattern = g_strdup_printf(
		system == BUILD_MESON
			? "(?m)^option\\('%s'"
			: "(?m)^ *--(with|without|enable|disable)-%s(?![\\w-])",
		name);

	return name && text_matches(pattern, options);
}

/* In either system's spelling, and whether to turn it on or off */
static bool
is_given(char **args, const char *option)
{
	g_autofree char *wanted = meson_option_name(option);

	for (; args && *args; args++)
	{
		g_autofree char *name = meson_option_name(*args);

		if (streq(name, wanted))
			return true;
	}
	return false;
}

json_t *
features_choose(BuildSystem system, const char *options, char **users_args,
				const GPtrArray *changes, bool with_common)
{
	json_t *features = json_array();

	for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
	{
		const Feature *feature = &known[i];
		const char *option = is_offered(system, options, feature->option)
								 ? feature->option
								 : feature->older_option;
		bool needed = is_needed(feature, changes);
		const char *state = "on";

		if (!is_offered(system, options, option))
			continue;
		if (is_given(users_args, option))
			state = "given";
		else if (!needed && !(with_common && feature->is_common))
			state = "not needed";
		else if (!is_installed(feature))
			state = "not installed";
		json_array_append_new(features,
							  json_pack("{s:s, s:s, s:s?, s:b, s:s}", "name",
										feature->name, "option", option,
										"package", feature->package, "needed",
										needed, "state", state));
	}
	return features;
}

static bool
is_on(const json_t *record)
{
	return streq(json_text_at(record, "state"), "on");
}

void
features_add_args(const json_t *features, bool only_needed, GPtrArray *args)
{
	json_t *record;
	size_t i;

	json_array_foreach(features, i, record)
	{
		if (is_on(record) &&
			(!only_needed || json_is_true(json_object_get(record, "needed"))))
			strlist_add(args, ARGV(json_text_at(record, "option")));
	}
}

static bool
turn_off(json_t *features, const char *first_line)
{
	bool any = false;
	json_t *record;
	size_t i;

	json_array_foreach(features, i, record)
	{
		if (!is_on(record) ||
			(first_line && !mentions(first_line, feature_of(record))))
			continue;
		json_put_text(record, "state", "base fails");
		any = true;
	}
	return any;
}

bool
features_turn_off(json_t *features, const char *cause)
{
	g_autofree char *first_line = g_strndup(cause, strcspn(cause, "\n"));

	return turn_off(features, first_line) || turn_off(features, NULL);
}

const json_t *
features_lacking(const json_t *features, const char *words)
{
	json_t *record;
	size_t i;

	json_array_foreach(features, i, record)
	{
		if (!is_on(record) && mentions(words, feature_of(record)))
			return record;
	}
	return NULL;
}

void
features_add_suites(const json_t *features, GPtrArray *dirs)
{
	json_t *record;
	size_t i;

	json_array_foreach(features, i, record)
	{
		if (json_is_true(json_object_get(record, "needed")))
			strlist_add(dirs, ARGV(feature_of(record)->suite));
	}
}
