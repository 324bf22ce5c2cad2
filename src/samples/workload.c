/*
 * workload.c
 *	  Reading workloads.
 */
#include "samples/workload.h"

#include "cluster/settings.h"
#include "common/command.h"
#include "common/home.h"
#include "common/ini.h"
#include "common/json.h"
#include "common/text.h"

#define WORKLOAD_FILE "workload.ini"
#define WORKLOAD_FORMAT 1

GPtrArray *
bench_list(const char *file)
{
	g_autofree char *bench = shipped_path("bench");
	GPtrArray *names = dir_list(bench);

	for (guint i = names->len; i-- > 0;)
	{
		g_autofree char *path = path_join(bench, names->pdata[i], file);

		if (!path_exists(path))
			g_ptr_array_remove_index(names, i);
	}
	return names;
}

char *
bench_find(const char *name, const char *file, const char *kind, GError **error)
{
	g_autofree char *bench = shipped_path("bench");
	g_autofree char *lower = g_ascii_strdown(name, -1);
	g_autofree char *shipped = path_join(bench, lower, file);
	g_autofree char *own = path_join(name, file);
	g_autoptr(GPtrArray) names = NULL;
	g_autofree char *hint = NULL;
	g_autofree char *list = NULL;

	if (!strchr(name, '/') && path_exists(shipped))
		return g_steal_pointer(&shipped);
	if (path_exists(own))
		return g_steal_pointer(&own);

	names = bench_list(file);
	hint = text_suggest(name, names);
	list = g_strjoinv(", ", (char **) args_end(names));
	refuse(error,
		   "there is no %s \"%s\"%s" HINT "give a folder that holds %s, or one "
		   "of: %s",
		   kind, name, hint, file, list);
	return NULL;
}

static void
script_free(Script *script)
{
	g_free(script->name);
	g_free(script->text);
	g_free(script);
}

static void
workload_clear(void *arg)
{
	Workload *workload = arg;

	g_free(workload->name);
	g_clear_pointer(&workload->setup, script_free);
	g_clear_pointer(&workload->job, script_free);
	json_decref(workload->variables);
	json_decref(workload->settings);
	json_decref(workload->metrics);
	json_decref(workload->ratios);
	json_decref(workload->expect);
}

Workload *
workload_ref(Workload *workload)
{
	return g_rc_box_acquire(workload);
}

void
workload_unref(Workload *workload)
{
	g_rc_box_release_full(workload, workload_clear);
}

/* Leaves *script NULL if "file" is. */
static bool
read_script(const char *dir, const char *file, Script **script, GError **error)
{
	if (!file)
		return true;
	*script = g_new(Script, 1);
	(*script)->name =
		g_path_is_absolute(file) ? g_strdup(file) : path_join(dir, file);
	(*script)->text = text_read((*script)->name, error);
	return (*script)->text != NULL;
}

static json_t *
section_or_empty(const json_t *ini, const char *name)
{
	json_t *section = json_object_get(ini, name);

	return section ? json_incref(section) : json_object();
}

static bool
read_workload(Workload *workload, const char *path, GError **error)
{
	g_autoptr(json_t) ini = ini_read(path, "workload", WORKLOAD_FORMAT, error);
	g_autofree char *dir = g_path_get_dirname(path);
	json_t *head = json_object_get(ini, "workload");

	if (!ini ||
		!ini_check_keys(path, ini,
						ARGV("workload", "variables", "settings", "metrics",
							 "ratios", "expect"),
						error) ||
		!ini_check_keys(path, head, ARGV("format", "title", "setup", "job"),
						error))
		return false;
	if (!json_text_at(head, "job"))
		return refuse(error, "%s names no job", path);

	workload->name = g_path_get_basename(dir);
	workload->variables = section_or_empty(ini, "variables");
	workload->metrics = section_or_empty(ini, "metrics");
	workload->ratios = section_or_empty(ini, "ratios");
	workload->expect = section_or_empty(ini, "expect");
	workload->settings = json_object();
	return settings_merge(workload->settings, json_object_get(ini, "settings"),
						  error) &&
		   read_script(dir, json_text_at(head, "setup"), &workload->setup,
					   error) &&
		   read_script(dir, json_text_at(head, "job"), &workload->job, error);
}

Workload *
workload_load(const char *name, GError **error)
{
	g_autofree char *path = bench_find(name, WORKLOAD_FILE, "workload", error);
	g_autoptr(Workload) workload = g_rc_box_new0(Workload);

	if (!path || !read_workload(workload, path, error))
		return NULL;
	return g_steal_pointer(&workload);
}

json_t *
workload_describe(const Workload *workload)
{
	json_t *description = json_object();

	json_put_text(description, "name", workload->name);
	json_object_set(description, "variables", workload->variables);
	return description;
}
