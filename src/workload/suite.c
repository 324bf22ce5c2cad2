/*
 * suite.c
 *	  The suite: small workloads, sorted into areas.
 *
 * A workload is the folder AREA/NAME.  No file lists them, so adding one takes
 * nothing but its folder.
 */
#include "workload/suite.h"

#include "common/home.h"
#include "common/json.h"
#include "common/text.h"
#include "workload/lookup.h"
#include "workload/workload_read.h"

struct Suite
{
	/* By name in lower case: "area", "file" and whether it is "built_in" */
	json_t *members;
};

void
suite_free(Suite *suite)
{
	json_decref(suite->members);
	g_free(suite);
}

static char *
fold_name(const char *path)
{
	g_autofree char *base = g_path_get_basename(path);
	g_autofree char *valid = text_recode(base);

	return g_ascii_strdown(valid, -1);
}

static bool
add_area(Suite *suite, const char *dir, bool is_built_in, GError **error)
{
	g_autoptr(GPtrArray) names = dir_list(dir);
	g_autofree char *area = fold_name(dir);

	for (guint i = 0; i < names->len; i++)
	{
		g_autofree char *file = path_join(dir, names->pdata[i], WORKLOAD_FILE);
		g_autofree char *name = fold_name(names->pdata[i]);

		if (!path_exists(file))
			continue;
		if (json_object_get(suite->members, name))
			return refuse(error, "the suite already has a workload \"%s\"",
						  name) ||
				   error_hint(error, "rename the folder of \"%s\"", file);
		json_object_set_new(suite->members, name,
							json_pack("{s:s, s:o, s:b}", "area", area, "file",
									  json_from_bytes(file), "built_in",
									  is_built_in));
	}
	return true;
}

/* The directory may be one area, or hold several. */
static bool
add_directory(Suite *suite, const char *given, bool is_built_in, GError **error)
{
	g_autofree char *dir = g_canonicalize_filename(given, NULL);
	g_autoptr(GPtrArray) names = dir_list(dir);
	size_t before = json_object_size(suite->members);

	if (!add_area(suite, dir, is_built_in, error))
		return false;
	for (guint i = 0; i < names->len; i++)
	{
		g_autofree char *area = path_join(dir, names->pdata[i]);

		if (!add_area(suite, area, is_built_in, error))
			return false;
	}
	return is_built_in || json_object_size(suite->members) > before ||
		   refuse(error, "there is no workload under \"%s\"", given) ||
		   error_hint(error,
					  "--suite takes a directory that holds NAME/%s or "
					  "AREA/NAME/%s",
					  WORKLOAD_FILE, WORKLOAD_FILE);
}

Suite *
suite_open(char *const *dirs, GError **error)
{
	g_autoptr(Suite) suite = g_new(Suite, 1);
	g_autofree char *own = shipped_path("bench/suite");

	suite->members = json_object();
	if (!add_directory(suite, own, true, error))
		return NULL;
	for (; dirs && *dirs; dirs++)
		if (!add_directory(suite, *dirs, false, error))
			return NULL;
	return g_steal_pointer(&suite);
}

static bool
load_member(const json_t *member, bool is_named, GPtrArray *workloads,
			GError **error)
{
	g_autofree char *file = json_to_bytes(json_object_get(member, "file"));
	Workload *workload;

	for (guint i = 0; i < workloads->len; i++)
	{
		workload = workloads->pdata[i];
		if (streq(workload->file, file))
		{
			workload->may_skip &= !is_named;
			return true;
		}
	}
	if (workloads->len == MAX_CELLS)
		return refuse(error, "there are over %d workloads", MAX_CELLS) ||
			   error_hint(error, "choose some areas with --area");
	workload =
		workload_load_file(file, json_flag_at(member, "built_in"), error);
	if (!workload)
		return false;
	workload->area = g_strdup(json_text_at(member, "area"));
	workload->may_skip = !is_named;
	g_ptr_array_add(workloads, workload);
	return true;
}

/* "area" is NULL for all. */
static bool
load_area(const Suite *suite, const char *area, GPtrArray *workloads,
		  GError **error)
{
	const char *name;
	json_t *member;

	json_object_foreach(suite->members, name, member)
	{
		if ((!area || streq(json_text_at(member, "area"), area)) &&
			!load_member(member, false, workloads, error))
			return false;
	}
	return true;
}

static GPtrArray *
list_areas(const Suite *suite)
{
	GPtrArray *areas = strlist_new(NULL);
	const char *name;
	json_t *member;

	json_object_foreach(suite->members, name, member)
	{
		if (!g_strv_contains(strlist_vector(areas),
							 json_text_at(member, "area")))
			strlist_add(areas, ARGV(json_text_at(member, "area")));
	}
	return areas;
}

bool
suite_load_areas(const Suite *suite, char *const *areas, GPtrArray *workloads,
				 GError **error)
{
	g_autoptr(GPtrArray) known = list_areas(suite);

	if (!areas)
		return load_area(suite, NULL, workloads, error);
	for (; *areas; areas++)
	{
		int choice = text_choose(*areas, strlist_vector(known), "area", error);

		if (choice < 0 ||
			!load_area(suite, known->pdata[choice], workloads, error))
			return false;
	}
	return true;
}

static bool
refuse_name(const Suite *suite, const char *name, GError **error)
{
	g_autoptr(GPtrArray) names = lookup_bench_names(WORKLOAD_FILE);
	g_autoptr(GPtrArray) areas = list_areas(suite);
	g_autofree char *list = g_strjoinv(", ", (char **) strlist_vector(names));
	const char *known;
	json_t *member;

	strlist_add(names, strlist_vector(areas));
	json_object_foreach(suite->members, known, member)
		strlist_add(names, ARGV(known));
	refuse(error, "there is no workload \"%s\"", name);
	text_suggest(error, name, strlist_vector(names), NULL);
	return error_hint(error,
					  "give a folder that holds %s, a name or an area from "
					  "\"pgdyno workloads\", or one of: %s",
					  WORKLOAD_FILE, list);
}

/* A user's folder comes before the suite, so that no new name can hide it. */
bool
suite_load_named(const Suite *suite, const char *name, GPtrArray *workloads,
				 GError **error)
{
	g_autofree char *path =
		lookup_bench_file(name, WORKLOAD_FILE, "workload", NULL);
	g_autofree char *folded =
		strchr(name, '/') ? g_strdup("") : fold_name(name);
	g_autoptr(GPtrArray) areas = list_areas(suite);
	Workload *workload;

	if (!path && json_object_get(suite->members, folded))
		return load_member(json_object_get(suite->members, folded), true,
						   workloads, error);
	if (!path)
		return g_strv_contains(strlist_vector(areas), folded)
				   ? load_area(suite, folded, workloads, error)
				   : refuse_name(suite, name, error);
	if ((workload = workload_load(name, error)))
		g_ptr_array_add(workloads, workload);
	return workload != NULL;
}
