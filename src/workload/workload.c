/*
 * workload.c
 *	  A workload: its data, its scripts or job, and its settings.
 */
#include "workload/workload.h"

#include "common/json.h"
#include "common/text.h"
#include "driver/pgbench.h"

const char *const measured_names[] = {"load",	  "recovery", "replay",
									  "decoding", "apply",	  NULL};

static void
script_free(void *arg)
{
	Script *script = arg;

	g_free(script->name);
	g_free(script->text);
	g_free(script);
}

static void
workload_clear(void *arg)
{
	Workload *workload = arg;

	g_free(workload->name);
	g_free(workload->file);
	g_free(workload->title);
	g_free(workload->area);
	g_free(workload->needs);
	g_free(workload->probe);
	g_clear_pointer(&workload->setup, setup_unref);
	g_clear_pointer(&workload->before, setup_unref);
	json_decref(workload->options);
	g_strfreev(workload->client_program);
	json_decref(workload->initdb_args);
	g_ptr_array_unref(workload->scripts);
	program_free(workload->program);
	g_array_unref(workload->clients);
	json_decref(workload->variables);
	json_decref(workload->settings);
	json_decref(workload->sweep);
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

GPtrArray *
workloads_new(const GPtrArray *others)
{
	GPtrArray *workloads =
		g_ptr_array_new_with_free_func((GDestroyNotify) workload_unref);

	for (guint i = 0; others && i < others->len; i++)
		g_ptr_array_add(workloads, workload_ref(others->pdata[i]));
	return workloads;
}

static json_t *
section_or_empty(const json_t *ini, const char *name)
{
	json_t *section = json_object_get(ini, name);

	return section ? json_incref(section) : json_object();
}

Workload *
workload_new(const char *path, const json_t *ini)
{
	Workload *workload = g_rc_box_new0(Workload);
	g_autofree char *name = g_path_get_basename(path);

	workload->name = g_utf8_make_valid(name, -1);
	workload->scripts = g_ptr_array_new_with_free_func(script_free);
	workload->program = program_new();
	workload->clients = g_array_new(FALSE, FALSE, sizeof(int));
	g_array_append_vals(workload->clients, &(int){1}, 1);
	workload->options = json_object();
	workload->initdb_args = json_array();
	workload->settings = json_object();
	workload->variables = section_or_empty(ini, "variables");
	workload->sweep = section_or_empty(ini, "sweep");
	workload->metrics = section_or_empty(ini, "metrics");
	workload->ratios = section_or_empty(ini, "ratios");
	workload->expect = section_or_empty(ini, "expect");
	return workload;
}

GArray *
clients_parse(const char *list, GError **error)
{
	g_auto(GStrv) items = g_strsplit(*list ? list : " ", ",", -1);
	g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(int));

	for (char **item = items; *item; item++)
	{
		guint place = 0;
		gint64 count;

		if (!g_ascii_string_to_signed(g_strstrip(*item), 10, 1, MAX_CLIENTS,
									  &count, NULL))
		{
			refuse(error, "\"%s\" is not a number of clients", *item);
			error_hint(error, "give numbers from 1 to %d, as in 1,8,32",
					   MAX_CLIENTS);
			return NULL;
		}
		while (place < counts->len && g_array_index(counts, int, place) < count)
			place++;
		if (place == counts->len || g_array_index(counts, int, place) != count)
			g_array_insert_vals(counts, place, &(int){(int) count}, 1);
	}
	return g_steal_pointer(&counts);
}

bool
cache_parse(const char *name, Cache *cache, GError **error)
{
	int choice = text_choose(name, ARGV("any", "cold", "warm"),
							 "state of the cache", error);

	*cache = (Cache) MAX(choice, 0);
	return choice >= 0;
}

bool
workload_set_clients(Workload *workload, const char *list, GError **error)
{
	GArray *counts = clients_parse(list, error);

	if (!counts)
		return false;
	g_array_unref(workload->clients);
	workload->clients = counts;
	return true;
}

bool
workload_set_protocol(Workload *workload, const char *name, GError **error)
{
	int choice = text_choose(name, protocol_names, "protocol", error);

	workload->protocol = (Protocol) MAX(choice, 0);
	return choice >= 0;
}

bool
workload_bind(Workload *workload, const Build *build, GError **error)
{
	for (guint i = 0; i < workload->scripts->len; i++)
	{
		Script *script = workload->scripts->pdata[i];

		if (!script->text &&
			!((script->text = pgbench_builtin(
				   build, script->name + strlen(BUILTIN_PREFIX), error)) &&
			  program_add(workload->program, script, error)))
			return false;
	}
	return true;
}

char *
workload_digest(const Workload *workload)
{
	g_autoptr(json_t) rest =
		json_pack("[i, O, O, O]", workload->cache, workload->metrics,
				  workload->ratios, workload->expect);
	g_autofree char *dumped = NULL;
	g_autoptr(GString) all = NULL;

	/* Stored results need the digest of a workload with neither to stay. */
	if (json_object_size(workload->options) > 0)
		json_array_append(rest, workload->options);
	if (json_array_size(workload->initdb_args) > 0)
		json_array_append(rest, workload->initdb_args);
	all = g_string_new(dumped = json_dumps(rest, JSON_COMPACT));

	setup_describe(workload->setup, all);
	g_string_append_c(all, '\f');
	setup_describe(workload->before, all);
	for (guint i = 0; i < workload->scripts->len; i++)
	{
		const Script *script = workload->scripts->pdata[i];

		g_string_append_printf(all, "\f%d %s", script->weight,
							   g_str_has_prefix(script->name, BUILTIN_PREFIX)
								   ? script->name
								   : script->text);
	}
	return g_compute_checksum_for_string(G_CHECKSUM_SHA256, all->str, -1);
}

const char *
workload_timed_unit(const Workload *workload)
{
	if (workload->measured != MEASURED_LOAD)
		return measured_names[workload->measured];
	return workload->client_program ? "program"
		   : workload->is_job		? "job"
		   : workload->is_query		? "query"
									: NULL;
}

bool
workload_runs_once(const Workload *workload)
{
	return workload->measured == MEASURED_LOAD
			   ? workload->is_job
			   : workload->measured != MEASURED_DECODING;
}

const char *
workload_would_run_on(const Workload *workload)
{
	if (workload->standby != STANDBY_NONE)
		return "one side's standby would work on in the other's time";
	if (workload->client_options.rate > 0)
		return "one side's schedule would run on into the other's time";
	return NULL;
}

bool
workload_reads(const Workload *workload, const char *variable)
{
	return json_object_get(workload->variables, variable) ||
		   program_variable(workload->program, variable) >= 0 ||
		   workload->program->unsupported ||
		   setup_reads(workload->setup, variable) ||
		   setup_reads(workload->before, variable);
}

static void
add_spelling(json_t *variables, const char *name)
{
	g_autofree char *lower = g_ascii_strdown(name, -1);

	if (!json_object_get(variables, name))
		json_object_set(variables, name, json_object_get(variables, lower));
}

static void
add_script_spellings(json_t *variables, const Script *script)
{
	g_auto(GStrv) names =
		text_capture_all("(?<!:):['\"]?(\\w*[A-Z]\\w*)", script->text);

	for (char **name = names; *name; name++)
		add_spelling(variables, *name);
}

static void
add_setup_spellings(json_t *variables, const Setup *setup)
{
	json_t *names = setup ? setup->variables : NULL;
	const char *name;
	json_t *value;

	json_object_foreach(names, name, value)
		add_spelling(variables, name);
}

json_t *
workload_spell(const Workload *workload, json_t *variables)
{
	json_t *all = json_copy(variables);

	add_setup_spellings(all, workload->setup);
	add_setup_spellings(all, workload->before);
	for (guint i = 0; i < workload->scripts->len; i++)
		add_script_spellings(all, workload->scripts->pdata[i]);
	return all;
}
