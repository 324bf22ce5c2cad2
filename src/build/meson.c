/*
 * meson.c
 *	  The commands that build PostgreSQL with meson and ninja.
 *
 * A build is described by configure's arguments under either build system, and
 * they are translated here.  So one command line serves a range of commits of
 * which only some have meson.  As with configure, an optional library is used
 * only if it is asked for, and not because it happens to be installed.
 */
#include "build/meson.h"

#include "common/text.h"

#define SWITCH "^--(?:with|without|enable|disable)-"

/* The options that are not features, and take true or false */
#define BOOLEANS                                                               \
	"^(cassert|injection_points|rpath|spinlocks|atomics|b_coverage|"           \
	"libedit_preferred)$"

static const char *const other_names[][2] = {
	{"perl", "plperl"},
	{"python", "plpython"},
	{"tcl", "pltcl"},
	{"openssl", "ssl"},
	{"coverage", "b_coverage"},
	{"includes", "extra_include_dirs"},
	{"libraries", "extra_lib_dirs"},
	{"libs", "extra_lib_dirs"},
};

/* meson takes each of these once, so they are gathered. */
typedef struct Flags
{
	GString *compile;
	GString *link;
} Flags;

char *
meson_option_name(const char *arg)
{
	char *name = text_capture(SWITCH "([^=]+)", arg);

	if (!name)
		return text_capture("^-D([^=]+)", arg);
	for (size_t i = 0; i < G_N_ELEMENTS(other_names); i++)
		if (streq(name, other_names[i][0]))
		{
			g_free(name);
			return g_strdup(other_names[i][1]);
		}
	return g_strdelimit(name, "-", '_');
}

static void
add_switch(GPtrArray *argv, const char *arg)
{
	g_autofree char *name = meson_option_name(arg);
	g_autofree char *value = text_capture("=(.*)", arg);
	bool is_on = text_matches("^--(with|enable)-", arg) && !streq(value, "no");

	if (text_matches(BOOLEANS, name))
		strlist_printf(argv, "-D%s=%s", name, is_on ? "true" : "false");
	else if (!is_on && text_matches("^(ssl|uuid)$", name))
		strlist_printf(argv, "-D%s=none", name);
	else if (is_on && value && !streq(value, "yes"))
		strlist_printf(argv, "-D%s=%s", name,
					   g_str_has_suffix(name, "_dirs")
						   ? g_strdelimit(value, ":", ',')
						   : value);
	else if (streq(name, "ssl"))
		strlist_add(argv, ARGV("-Dssl=openssl"));
	else
		strlist_printf(argv, "-D%s=%s", name, is_on ? "enabled" : "disabled");
}

static void
add_argument(GPtrArray *argv, GPtrArray *variables, const Flags *flags,
			 const char *arg)
{
	const char *value = strchrnul(arg, '=');

	/* ninja always follows headers, and our CFLAGS ask for debug information.
	 */
	if (text_matches("^--enable-(depend|debug)$", arg))
		return;
	if (text_matches("^(CFLAGS|CPPFLAGS|-Dc_args)=", arg))
		g_string_append_printf(flags->compile, " %s", value + 1);
	else if (text_matches("^(LDFLAGS|-Dc_link_args)=", arg))
		g_string_append_printf(flags->link, " %s", value + 1);
	else if (text_matches("^\\w+=", arg))
		strlist_add(variables, ARGV(arg));
	else if (text_matches(SWITCH, arg))
		add_switch(argv, arg);
	else
		strlist_add(argv, ARGV(arg));
}

GPtrArray *
meson_configure(const char *cc, const char *const *args)
{
	GPtrArray *command = strlist_new(ARGV("env"));
	g_autoptr(GPtrArray) argv = strlist_new(
		ARGV("meson", "setup", MESON_DIR, "--prefix", NOMINAL_PREFIX,
			 "-Dbuildtype=plain", "-Dlibdir=lib", "-Dauto_features=disabled",
			 "-Dzlib=enabled", "-Dreadline=enabled", "-Dssl=none",
			 "-Db_colorout=never", "-Drpath=false"));
	g_autoptr(GString) compile = g_string_new(NULL);

	/* PostgreSQL's own rpath is absolute, and would find another libpq. */
	g_autoptr(GString) link = g_string_new("-Wl,-rpath,$ORIGIN/../lib");

	strlist_printf(command, "CC=%s", cc);
	for (; *args; args++)
		add_argument(argv, command, &(Flags){compile, link}, *args);
	strlist_printf(argv, "-Dc_args=%s", g_strchug(compile->str));

	/* As make does: flags such as -flto and -fsanitize concern the link too. */
	strlist_printf(argv, "-Dc_link_args=%s %s", compile->str, link->str);
	strlist_add(command, strlist_vector(argv));
	return command;
}

GPtrArray *
meson_ninja(const char *const *args)
{
	GPtrArray *argv = strlist_new(ARGV("ninja", "-C", MESON_DIR));

	strlist_printf(argv, "-j%d", cpu_count());
	strlist_add(argv, args);
	return argv;
}

GPtrArray *
meson_compile(const BuildDirs *build_dirs)
{
	return meson_ninja(ARGV("--verbose"));
}

GPtrArray *
meson_install(const BuildDirs *build_dirs)
{
	GPtrArray *argv = strlist_new(ARGV("env"));

	strlist_printf(argv, "DESTDIR=%s", build_dirs->staging);
	strlist_add(argv, ARGV("meson", "install", "-C", MESON_DIR, "--no-rebuild",
						   "--quiet"));
	return argv;
}

/* -x writes out the response file, which the server's link is long enough for.
 */
json_t *
meson_links(const BuildDirs *build_dirs, GError **error)
{
	g_autoptr(GPtrArray) argv =
		meson_ninja(ARGV("-t", "compdb", "-x", "c_LINKER", "c_LINKER_RSP"));
	g_autofree char *text =
		build_dirs_ask(build_dirs, strlist_vector(argv), error);
	json_t *links = text ? json_loads(text, 0, NULL) : NULL;

	return links || !text ? links : json_array();
}
