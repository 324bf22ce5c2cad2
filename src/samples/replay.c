/*
 * replay.c
 *	  Reading a replay, and sizing it.
 */
#include "samples/replay.h"

#include "common/command.h"
#include "common/files.h"
#include "common/ini.h"
#include "common/json.h"
#include "load/formula.h"
#include "samples/bench.h"

#define REPLAY_FORMAT 1

void
replay_free(Replay *replay)
{
	g_free(replay->name);
	g_free(replay->path);
	g_free(replay->size);
	json_decref(replay->ini);
	json_decref(replay->room);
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

	refuse(error, "%s has no size \"%s\"" HINT "its sizes are:", replay->name,
		   replay->size);
	json_object_foreach(file, name, section)
	{
		if (ini_section_of(name, "size"))
			error_append(error, " %s", ini_section_of(name, "size"));
	}
	return false;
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
		if (!json_object_get(size, key))
		{
			refuse(error, "%s has no \"%s\" to set" HINT "its size is set by:",
				   replay->name, key);
			json_object_foreach(size, key, value)
				error_append(error, " %s", key);
			return false;
		}
		json_object_set(size, key, value);
	}

	replay->variables = json_pack(
		"{s:o, s:o}", "cpus",
		json_sprintf("%.0f", json_number_at(replay->room, "cpus")), "memory_mb",
		json_sprintf("%.0f",
					 json_number_at(replay->room, "memory_bytes") / 1048576));
	return expand_into(replay, size, replay->variables, error) &&
		   expand_into(replay, json_object_get(file, "variables"),
					   replay->variables, error);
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
		if (!g_regex_match_simple("^(replay|published|settings|needs|"
								  "(cell|column|curve|finding) .+)$",
								  name, 0, 0))
			return refuse(error, "%s: unknown section [%s]", replay->path,
						  name);
		json_object_set_new(replay->ini, name, json_object());
		if (!expand_into(replay, section, json_object_get(replay->ini, name),
						 error))
			return false;
	}
	return ini_check_keys(
			   replay->path, json_object_get(replay->ini, "replay"),
			   ARGV("format", "title", "workload", "cells", "pin", "rate"),
			   error) &&
		   ini_check_keys(
			   replay->path, json_object_get(replay->ini, "needs"),
			   ARGV("disk_mb", "memory_mb", "setup_seconds", "visit_seconds"),
			   error);
}

Replay *
replay_load(const char *name, const char *size, json_t *chosen, json_t *room,
			GError **error)
{
	g_autoptr(Replay) replay = g_new0(Replay, 1);
	g_autoptr(json_t) file = NULL;
	g_autofree char *dir = NULL;

	if (!(replay->path = bench_find(name, REPLAY_FILE, "replay", error)) ||
		!(file = ini_read(replay->path, "replay", REPLAY_FORMAT, error)))
		return NULL;
	dir = g_path_get_dirname(replay->path);
	replay->name = g_path_get_basename(dir);
	replay->room = json_incref(room);
	replay->size = g_ascii_strdown(size, -1);
	return apply_size(replay, file, chosen, error) &&
				   read_sections(replay, file, error)
			   ? g_steal_pointer(&replay)
			   : NULL;
}
