/*
 * sides.c
 *	  The SPECs of a command that compares, and the options for one side alone.
 */
#include "cmd/sides.h"

#include "build/contender.h"
#include "build/extension.h"
#include "cluster/settings.h"
#include "store/records.h"
#include "workload/work_record.h"
#include "workload/workload_options.h"

void
side_options_add(GOptionContext *context, SideOptions *options)
{
	const GOptionEntry entries[] = {
		OPTION("set-a", FILENAME_ARRAY, &options->assignments[0], "NAME=VALUE",
			   "Change a setting on A only (repeatable)"),
		OPTION("set-b", FILENAME_ARRAY, &options->assignments[1], "NAME=VALUE",
			   "Change a setting on B only (repeatable)"),
		OPTION("patch-a", FILENAME_ARRAY, &options->patches[0], "FILE",
			   "Apply a patch to A only (repeatable)"),
		OPTION("patch-b", FILENAME_ARRAY, &options->patches[1], "FILE",
			   "Apply a patch to B only (repeatable)"),
		OPTION("extension-a", FILENAME_ARRAY, &options->extensions[0],
			   "DIR[@REV]", "Build an extension for A only (repeatable)"),
		OPTION("extension-b", FILENAME_ARRAY, &options->extensions[1],
			   "DIR[@REV]", "Build an extension for B only (repeatable)"),
		OPTION("initdb-arg-a", FILENAME_ARRAY, &options->initdb_words[0], "ARG",
			   "Pass an argument to A's initdb (repeatable)"),
		OPTION("initdb-arg-b", FILENAME_ARRAY, &options->initdb_words[1], "ARG",
			   "Pass an argument to B's initdb (repeatable)"),
		{0}};

	g_option_context_add_main_entries(context, entries, NULL);
}

void
side_options_clear(SideOptions *options)
{
	g_clear_pointer(&options->contenders, g_ptr_array_unref);
	for (int side = 0; side < MAX_SIDES; side++)
	{
		g_strfreev(options->assignments[side]);
		g_strfreev(options->patches[side]);
		g_strfreev(options->extensions[side]);
		g_strfreev(options->initdb_words[side]);
		json_decref(options->settings[side]);
		json_decref(options->initdb_args[side]);
	}
}

static bool
get_build(const Syntax *syntax, guint number, GError **error)
{
	const SideOptions *sides = syntax->sides;
	Contender *contender = sides->contenders->pdata[number];
	int side = number > 0;
	BuildOptions options = *syntax->build;
	g_autoptr(GPtrArray) patches =
		strlist_new((const char *const *) options.patches);
	g_autoptr(GPtrArray) extensions =
		strlist_new((const char *const *) options.extensions);

	strlist_add(patches, (const char *const *) sides->patches[side]);
	strlist_add(patches, strlist_vector(contender->patches));
	strlist_add(extensions, (const char *const *) sides->extensions[side]);
	options.patches =
		patches->len > 0 ? (char **) strlist_vector(patches) : NULL;
	options.extensions = (char **) strlist_vector(extensions);
	if (!(contender->build = build_get(contender->spec, &options, error)))
		return false;
	work_record_add_patches(syntax->work->record, strlist_vector(patches));
	return true;
}

bool
sides_build(const Syntax *syntax, char **specs, bool checks, GError **error)
{
	SideOptions *options = syntax->sides;

	for (int side = 0; side < MAX_SIDES; side++)
	{
		g_autoptr(json_t) extensions = NULL;

		options->settings[side] = json_copy(syntax->measure->settings);
		options->initdb_args[side] = json_array();
		if (!settings_parse(options->settings[side], options->assignments[side],
							error) ||
			!initdb_args_add(options->initdb_args[side],
							 options->initdb_words[side], error) ||
			!(extensions =
				  extensions_describe(options->extensions[side], error)))
			return false;
	}
	if (!(options->contenders = contenders_parse(specs, error)))
		return false;
	for (guint i = 0; i < options->contenders->len; i++)
	{
		if (get_build(syntax, i, error))
			continue;
		if (checks && i > 0 && error_is(*error, DYNO_ERROR_UNBUILDABLE))
			exit_with(CHECK_SKIP);
		return false;
	}
	return true;
}

static void
name_sides(Cell *cell, const GPtrArray *contenders, guint number)
{
	const Contender *a = contenders->pdata[0];
	const Contender *b = contenders->pdata[number];
	bool are_many = contenders->len > MAX_SIDES;
	g_autofree char *subject = NULL;

	if (!are_many && !a->is_named && !b->is_named)
		return;
	cell_put(cell->notes, names, json_pack("[s, s]", a->name, b->name));
	if (!are_many)
		return;
	cell_put(cell->notes, rival, number);
	cell_put(cell->notes, subject, subject = cell->label);
	cell->label = g_strdup_printf("%s: %s", b->name, subject);
}

bool
sides_add_cells(const SideOptions *options, const WorkOptions *work,
				Experiment *experiment, GError **error)
{
	const Contender *a = options->contenders->pdata[0];

	for (guint number = 1; number < options->contenders->len; number++)
	{
		const Contender *b = options->contenders->pdata[number];
		guint first = experiment->cells->len;

		if (!work_add_cells(work, experiment, MAX_SIDES,
							(Build *[]){a->build, b->build}, options->settings,
							error))
			return false;
		for (guint i = first; i < experiment->cells->len; i++)
		{
			Cell *cell = experiment->cells->pdata[i];

			name_sides(cell, options->contenders, number);
			for (int side = 0; side < MAX_SIDES; side++)
				json_array_extend(cell->sides[side].initdb_args,
								  options->initdb_args[side]);
		}
	}
	return true;
}
