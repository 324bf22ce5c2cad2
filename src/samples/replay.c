/*
 * replay.c
 *	  Published tests as plans.
 */
#include "samples/replay.h"

#include "cluster/settings.h"
#include "common/command.h"
#include "common/files.h"
#include "common/ini.h"
#include "common/json.h"
#include "samples/bench.h"

#define REPLAY_FORMAT 1
#define MAX_ROUNDS 10000

void
replay_free(Replay *replay)
{
	g_free(replay->name);
	g_free(replay->size);
	g_clear_pointer(&replay->workload, workload_unref);
	json_decref(replay->ini);
	json_decref(replay->settings);
	json_decref(replay->cells);
	g_free(replay);
}

/* Unless it names one, a replay's workload is in its own folder. */
static bool
load_workload(Replay *replay, const char *path, GError **error)
{
	const char *name =
		json_text_at(json_object_get(replay->ini, "replay"), "workload");
	g_autofree char *dir = g_path_get_dirname(path);
	g_autofree char *beside = g_canonicalize_filename(dir, NULL);

	replay->workload = workload_load(name ? name : beside, error);
	return replay->workload != NULL;
}

static bool
apply_size(Replay *replay, const char *path, GError **error)
{
	g_autofree char *title = g_strconcat("size ", replay->size, NULL);
	json_t *section = json_object_get(replay->ini, title);
	double rounds = ini_number(section, "rounds");
	const char *key;
	json_t *value;

	if (!section)
	{
		refuse(error,
			   "%s has no size \"%s\"" HINT "its sizes are:", replay->name,
			   replay->size);
		json_object_foreach(replay->ini, key, value)
		{
			if (ini_section_of(key, "size"))
				error_append(error, " %s", ini_section_of(key, "size"));
		}
		return false;
	}
	if (!(rounds >= 2 && rounds <= MAX_ROUNDS))
		return refuse(error, "%s: [%s] needs rounds from 2 to %d", path, title,
					  MAX_ROUNDS);
	replay->rounds = (int) rounds;

	json_object_foreach(section, key, value)
	{
		if (json_object_get(replay->workload->variables, key))
			json_object_set(replay->workload->variables, key, value);
		else if (!streq(key, "rounds"))
			return refuse(error, "%s: the workload has no variable \"%s\"",
						  path, key);
	}
	return true;
}

static bool
add_cell(Replay *replay, const char *label, json_t *section, json_t *chosen,
		 GError **error)
{
	json_t *varied = json_object();
	const char *key;
	json_t *value;

	json_object_set_new(replay->cells, label, varied);
	json_object_foreach(section, key, value)
	{
		if (json_object_get(chosen, key))
			return refuse(error,
						  "%s varies \"%s\" itself" HINT "leave out that --set",
						  replay->name, key);
		if (!streq(key, "published") &&
			!settings_put(varied, key, json_string_value(value), error))
			return false;
	}
	return true;
}

static bool
read_sections(Replay *replay, const char *path, json_t *chosen, GError **error)
{
	const char *name;
	json_t *section;

	json_object_foreach(replay->ini, name, section)
	{
		const char *label = ini_section_of(name, "cell");

		if (label && !add_cell(replay, label, section, chosen, error))
			return false;
		if (!label &&
			!g_regex_match_simple(
				"^(replay|published|settings|(size|column|finding) .+)$", name,
				0, 0))
			return refuse(error, "%s: unknown section [%s]", path, name);
	}
	return json_object_size(replay->cells) > 0 ||
		   refuse(error, "%s has no [cell LABEL] section", path);
}

Replay *
replay_load(const char *name, const char *size, json_t *settings,
			GError **error)
{
	g_autofree char *path = bench_find(name, REPLAY_FILE, "replay", error);
	g_autoptr(Replay) replay = g_new0(Replay, 1);
	g_autofree char *dir = NULL;

	if (!path ||
		!(replay->ini = ini_read(path, "replay", REPLAY_FORMAT, error)))
		return NULL;
	dir = g_path_get_dirname(path);
	replay->name = g_path_get_basename(dir);
	replay->size = g_ascii_strdown(size, -1);
	replay->settings = json_object();
	replay->cells = json_object();

	if (!ini_check_keys(path, json_object_get(replay->ini, "replay"),
						ARGV("format", "title", "workload", "cells"), error) ||
		!load_workload(replay, path, error) ||
		!apply_size(replay, path, error) ||
		!read_sections(replay, path, settings, error) ||
		!settings_merge(replay->settings,
						json_object_get(replay->ini, "settings"), error))
		return NULL;
	json_object_update(replay->settings, settings);
	return g_steal_pointer(&replay);
}

Plan *
replay_plan(const Replay *replay, Build *build)
{
	Plan *plan = plan_new("replay");
	const char *label;
	json_t *varied;

	json_put_text(plan->definition, "name", replay->name);
	json_put_text(plan->definition, "size", replay->size);
	json_object_set(plan->definition, "replay", replay->ini);
	plan->min_rounds = 2;
	plan->max_rounds = replay->rounds;
	json_object_foreach(replay->cells, label, varied)
		cell_add_side(plan_add_cell(plan, label, replay->workload, 1), build,
					  replay->settings, varied);
	return plan;
}
