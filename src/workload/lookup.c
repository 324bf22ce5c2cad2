/*
 * lookup.c
 *	  Finding workloads and replays, among ours or by their folder.
 */
#include "workload/lookup.h"

#include "common/home.h"
#include "common/text.h"

GPtrArray *
lookup_bench_names(const char *file)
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
lookup_bench_file(const char *name, const char *file, const char *kind,
				  GError **error)
{
	g_autofree char *bench = shipped_path("bench");
	g_autofree char *lower = g_ascii_strdown(name, -1);
	g_autofree char *shipped = path_join(bench, lower, file);
	g_autofree char *base = g_path_get_basename(name);
	g_autofree char *own =
		streq(base, file) ? g_strdup(name) : path_join(name, file);
	g_autoptr(GPtrArray) names = NULL;

	g_autofree char *list = NULL;

	if (!strchr(name, '/') && path_exists(shipped))
		return g_steal_pointer(&shipped);
	if (path_exists(own))
		return g_steal_pointer(&own);

	names = lookup_bench_names(file);

	list = g_strjoinv(", ", (char **) strlist_vector(names));
	refuse(error, "there is no %s \"%s\"", kind, name);
	text_suggest(error, name, strlist_vector(names), NULL);
	error_hint(error, "give a folder that holds %s, or one of: %s", file, list);
	return NULL;
}
