/*
 * workload_pack.c
 *	  A workload as data, for another pgdyno to make it again from.
 */
#include "workload/workload_pack.h"

#include "common/json.h"
#include "workload/workload_options.h"

static json_t *
script_pack(const Script *script)
{
	json_t *packed = json_pack("{s:i}", "weight", script->weight);

	json_put_text(packed, "name", script->name);
	json_put_text(packed, "text", script->text);
	return packed;
}

/* NULL if there is none */
static Script *
script_unpack(json_t *packed)
{
	Script script;

	if (json_unpack(packed, "{s:s, s:s, s:i}", "name", &script.name, "text",
					&script.text, "weight", &script.weight) != 0)
		return NULL;
	script.name = g_strdup(script.name);
	script.text = g_strdup(script.text);
	return g_memdup2(&script, sizeof(script));
}

json_t *
workload_pack(const Workload *workload)
{
	json_t *packed = json_pack(
		"{s:s, s:b, s:b, s:i, s:i, s:o, s:o, s:O, s:O, s:O}", "name",
		workload->name, "pgbench_tables", workload->pgbench_tables, "is_job",
		workload->is_job, "protocol", workload->protocol, "cache",
		workload->cache, "setup", setup_pack(workload->setup), "before",
		setup_pack(workload->before), "metrics", workload->metrics, "ratios",
		workload->ratios, "expect", workload->expect);

	json_put_flag(packed, "from_options", workload->from_options);
	json_put_flag(packed, "is_query", workload->is_query);
	json_put_flag(packed, "shares_servers", workload->shares_servers);
	json_object_set(packed, "options", workload->options);
	json_object_set(packed, "initdb_args", workload->initdb_args);
	for (guint i = 0; i < workload->scripts->len; i++)
		json_append_at(packed, "scripts",
					   script_pack(workload->scripts->pdata[i]));
	return packed;
}

Workload *
workload_unpack(json_t *packed, GError **error)
{
	g_autoptr(Workload) workload = NULL;
	const char *name;
	int has_tables, is_job, protocol, cache;
	json_t *item;
	size_t i;

	if (json_unpack(packed, "{s:s, s:b, s:b, s:i, s:i}", "name", &name,
					"pgbench_tables", &has_tables, "is_job", &is_job,
					"protocol", &protocol, "cache", &cache) != 0)
	{
		fail(error, "a workload was damaged in transfer");
		return NULL;
	}
	workload = workload_new(name, packed);
	workload->pgbench_tables = has_tables;
	workload->is_job = is_job;
	workload->protocol = protocol;
	workload->cache = cache;
	workload->from_options = json_flag_at(packed, "from_options");
	workload->is_query = json_flag_at(packed, "is_query");
	workload->shares_servers = json_flag_at(packed, "shares_servers");
	json_array_extend(workload->initdb_args,
					  json_object_get(packed, "initdb_args"));
	if (!workload_set_options(workload, json_object_get(packed, "options"),
							  error) ||
		!setup_unpack(json_object_get(packed, "setup"), &workload->setup,
					  error) ||
		!setup_unpack(json_object_get(packed, "before"), &workload->before,
					  error))
		return NULL;
	json_array_foreach(json_object_get(packed, "scripts"), i, item)
	{
		Script *script = script_unpack(item);

		if (!script)
		{
			fail(error, "a script of %s was damaged in transfer", name);
			return NULL;
		}
		g_ptr_array_add(workload->scripts, script);
		if (!program_add(workload->program, script, error))
			return NULL;
	}
	return g_steal_pointer(&workload);
}
