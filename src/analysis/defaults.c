/*
 * defaults.c
 *	  The settings that differ between two sides although nobody chose them.
 */
#include "analysis/defaults.h"

#include "common/text.h"
#include "store/records.h"

#define LISTED_SETTINGS 12

/* They only describe the build, or follow from others. */
#define DERIVED "^(server_version|shared_memory_size|num_os_semaphores|dyno\\.)"

/* Those that an argument of initdb decides */
#define FROM_INITDB                                                            \
	"^(data_checksums|data_directory_mode|wal_segment_size|m.._wal_size|lc_|"  \
	"(server|client)_encoding|default_text_search_config|datestyle)"

/* No setting can change these. */
#define PRESET                                                                 \
	"^((wal_)?(block|segment)_size|debug_assertions|integer_datetimes|"        \
	"max_(function_args|identifier_length|index_keys)|ssl_library|"            \
	"huge_pages_status|server_encoding|lc_(collate|ctype)|"                    \
	"data_directory_mode)$"

static json_t *
side_of(const json_t *cell, int side)
{
	return json_array_get(cell_get(cell, sides), side);
}

static bool
is_chosen(const json_t *cell, const char *name)
{
	const json_t *a = side_of(cell, 0);
	const json_t *b = side_of(cell, 1);
	json_t *args[] = {side_get(a, initdb_args), side_get(b, initdb_args)};

	return json_object_get(side_get(a, settings), name) ||
		   json_object_get(side_get(b, settings), name) ||
		   ((args[0] || args[1]) && !json_equal(args[0], args[1]) &&
			text_matches(FROM_INITDB, name));
}

static double
version_of(const json_t *cell, int side)
{
	const char *number = json_text_at(side_get(side_of(cell, side), in_effect),
									  "server_version_num");

	return number ? g_ascii_strtod(number, NULL) : 0;
}

/*
 * The newer server gets the older one's value, since it is the more likely to
 * accept the other's.  But any initdb can turn checksums on.
 */
static void
add_remedy(GString *options, const json_t *cell, const char *name,
		   const char *const *values)
{
	int older = version_of(cell, 1) < version_of(cell, 0);
	g_autofree char *assignment = g_strconcat(name, "=", values[older], NULL);
	g_autofree char *quoted = text_shell_word(assignment);

	if (streq(name, "data_checksums"))
		g_string_append_printf(options, " --initdb-arg-%c=--data-checksums",
							   streq(values[0], "off") ? 'a' : 'b');
	else if (!text_matches(PRESET, name))
		g_string_append_printf(options, " --set-%c=%s", older ? 'a' : 'b',
							   quoted);
}

char *
defaults_describe(const json_t *cell, const char *name_of_b)
{
	const json_t *b = side_of(cell, 1);
	const char *prefix = json_text_at(side_get(b, build), "prefix");
	g_autoptr(GString) list = g_string_new(NULL);
	g_autoptr(GString) options = g_string_new(NULL);
	g_autoptr(GString) fixed = g_string_new(NULL);
	int count = 0;
	const char *name;
	json_t *value;

	json_object_foreach(side_get(side_of(cell, 0), in_effect), name, value)
	{
		const char *values[] = {json_string_value(value),
								json_text_at(side_get(b, in_effect), name)};

		if (!values[0] || !values[1] || streq(values[0], values[1]) ||
			(prefix && strstr(values[1], prefix)) || is_chosen(cell, name) ||
			text_matches(DERIVED, name))
			continue;
		if (count++ < LISTED_SETTINGS)
			g_string_append_printf(list, "%s%s ('%s', '%s')",
								   count > 1 ? ", " : "", name, values[0],
								   values[1]);
		add_remedy(options, cell, name, values);
		if (text_matches(PRESET, name))
			g_string_append_printf(fixed, "%s%s", fixed->len ? ", " : "", name);
	}
	if (count == 0)
		return NULL;
	if (count > LISTED_SETTINGS)
		g_string_append_printf(list, " and %d more", count - LISTED_SETTINGS);
	g_string_append_c(list, '.');
	if (fixed->len > 0)
		g_string_append_printf(list, " No setting can change %s.", fixed->str);
	if (options->len > 0)
		g_string_append_printf(list, " To make %s equal, give compare:%s",
							   fixed->len > 0 ? "the others" : "them",
							   options->str);
	return g_strdup_printf(
		"Some default settings differ between A and %s, shown as (A, B): %s",
		name_of_b, list->str);
}
