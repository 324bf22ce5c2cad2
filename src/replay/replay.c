/*
 * replay.c
 *	  Reading replay.ini, and working out its formulas for one size.
 */
#include "replay/replay.h"

#include "common/files.h"
#include "common/ini.h"
#include "common/json.h"
#include "common/text.h"
#include "workload/formula.h"
#include "workload/lookup.h"

#define REPLAY_FORMAT 1

const char *const replay_metric_keys[] = {"rate", "metric", "count", "time",
										  NULL};

void
replay_free(Replay *replay)
{
	g_free(replay->name);
	g_free(replay->path);
	g_free(replay->size);
	json_decref(replay->ini);
	json_decref(replay->capacity);
	json_decref(replay->variables);
	g_free(replay);
}

/* Puts a section's values, worked out in their order, into "to". */
static bool
expand_into(const Replay *replay, json_t *section, json_t *to, GError **error)
{
	const char *key;
	json_t *value;

	json_object_foreach(section, key, value)
	{
		g_autofree char *text = formula_expand(
			json_string_value(value), replay->variables, replay->path, error);

		if (!text)
			return false;
		json_put_text(to, key, text);
	}
	return true;
}

static bool
refuse_size(const Replay *replay, json_t *file, GError **error)
{
	const char *name;
	json_t *section;
	g_autoptr(GString) sizes = g_string_new(NULL);

	json_object_foreach(file, name, section)
	{
		if (ini_section_of(name, "size"))
			g_string_append_printf(sizes, " %s", ini_section_of(name, "size"));
	}
	return refuse(error, "%s has no size \"%s\"", replay->name, replay->size) ||
		   error_hint(error, "its sizes are:%s", sizes->str);
}

static bool
apply_size(Replay *replay, json_t *file, json_t *chosen, GError **error)
{
	g_autofree char *title = g_strconcat("size ", replay->size, NULL);
	json_t *size = json_object_get(file, title);
	const char *key;
	json_t *value;

	if (!size)
		return refuse_size(replay, file, error);
	json_object_foreach(chosen, key, value)
	{
		g_autofree char *name = g_ascii_strdown(key, -1);

		if (!json_object_get(size, name))
		{
			g_autofree char *known = json_join_keys(size);

			return refuse(error, "%s has no variable \"%s\" to set",
						  replay->name, key) ||
				   error_hint(error, "its variables are: %s", known);
		}
		json_object_set(size, name, value);
	}

	replay->variables = json_pack(
		"{s:o, s:o}", "cpus",
		json_sprintf("%.0f", json_number_at(replay->capacity, "cpus")),
		"memory_mb",
		json_sprintf("%.0f", json_number_at(replay->capacity, "memory_bytes") /
								 1048576));
	return expand_into(replay, size, replay->variables, error) &&
		   expand_into(replay, json_object_get(file, "variables"),
					   replay->variables, error);
}

/* The keys of cells and settings are checked as the experiment is made. */
static const struct
{
	const char *kind;
	bool is_named;
	const char *keys;
	const char *numbers;
} sections[] = {
	{"replay", false, "format title workload cells pin rate", ""},
	{"published", false, "heading unit credit note", ""},
	{"settings", false, NULL, ""},
	{"pair_settings", false, NULL, ""},
	{"needs", false, "disk_mb memory_mb setup_seconds visit_seconds",
	 "disk_mb memory_mb setup_seconds visit_seconds"},
	{"cell", true, NULL, ""},
	{"column", true, "heading unit decimals interval", "decimals"},
	{"curve", true, "clients tps", ""},
	{"finding", true,
	 "kind metric cells names margin subject preposition published higher "
	 "lower "
	 "same unclear count time cpu storage neither curve cpus",
	 "margin cpus"},
};

static bool
check_section(const Replay *replay, const char *name, GError **error)
{
	json_t *section = json_object_get(replay->ini, name);
	g_autofree char *kind = g_strndup(name, strcspn(name, " "));
	g_autoptr(GPtrArray) kinds = strlist_new(ARGV("size", "variables"));

	for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
	{
		g_auto(GStrv) keys = text_capture_all("(\\w+)", sections[i].keys);
		g_auto(GStrv) numbers = text_capture_all("(\\w+)", sections[i].numbers);

		if (streq(kind, sections[i].kind) &&
			streq(kind, name) != sections[i].is_named)
			return (!*keys ||
					ini_check_keys(replay->path, section,
								   (const char *const *) keys, error)) &&
				   ini_check_numbers(replay->path, section,
									 (const char *const *) numbers, error);
		strlist_add(kinds, ARGV(sections[i].kind));
	}
	refuse(error, "%s: unknown section [%s]", replay->path, name);
	if (g_strv_contains(strlist_vector(kinds), kind))
		return error_hint(error, "only a size, cell, column, curve or finding "
								 "has a name, and each needs one");
	return text_suggest(error, kind, strlist_vector(kinds), NULL);
}

/* Wherever "key" is set, it must name a section of this kind. */
static bool
check_references(const Replay *replay, const char *key, const char *kind,
				 GError **error)
{
	const char *name;
	json_t *section;

	json_object_foreach(replay->ini, name, section)
	{
		g_autofree char *wanted =
			g_strjoin(" ", kind, json_text_at(section, key), NULL);

		if (json_text_at(section, key) && !json_object_get(replay->ini, wanted))
			return refuse(error, "%s: the %s of [%s] needs a section [%s]",
						  replay->path, key, name, wanted);
	}
	return true;
}

static void
lower_metrics(json_t *section)
{
	for (const char *const *key = replay_metric_keys; *key; key++)
		if (json_text_at(section, *key))
		{
			g_autofree char *lower =
				g_ascii_strdown(json_text_at(section, *key), -1);

			json_put_text(section, *key, lower);
		}
}

static bool
read_sections(Replay *replay, json_t *file, GError **error)
{
	const char *name;
	json_t *section;

	replay->ini = json_object();
	json_object_foreach(file, name, section)
	{
		if (ini_section_of(name, "size") || streq(name, "variables"))
			continue;
		json_object_set_new(replay->ini, name, json_object());
		if (!expand_into(replay, section, json_object_get(replay->ini, name),
						 error) ||
			!check_section(replay, name, error))
			return false;
		lower_metrics(json_object_get(replay->ini, name));
	}
	return ini_check_numbers(replay->path, replay->variables,
							 ARGV("transactions"), error) &&
		   check_references(replay, "baseline", "cell", error) &&
		   check_references(replay, "curve", "curve", error);
}

Replay *
replay_load(const char *name, const char *size, json_t *chosen,
			json_t *capacity, GError **error)
{
	g_autoptr(Replay) replay = g_new0(Replay, 1);
	g_autoptr(json_t) file = NULL;
	g_autofree char *dir = NULL;

	if (!(replay->path =
			  lookup_bench_file(name, REPLAY_FILE, "replay", error)) ||
		!(file = ini_read(replay->path, "replay", REPLAY_FORMAT, error)))
		return NULL;
	dir = g_path_get_dirname(replay->path);
	replay->name = g_path_get_basename(dir);
	replay->capacity = json_incref(capacity);
	replay->size = g_ascii_strdown(size, -1);
	return apply_size(replay, file, chosen, error) &&
				   read_sections(replay, file, error)
			   ? g_steal_pointer(&replay)
			   : NULL;
}
