/*
 * sides.c
 *	  The SPECs of a command that compares, and the options for one side alone.
 */
#include "cmd/sides.h"

#include "build/contender.h"
#include "build/extension.h"
#include "build/revision.h"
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

static GPtrArray *
patches_of(const Syntax *syntax, guint number)
{
	const Contender *contender = syntax->sides->contenders->pdata[number];
	GPtrArray *patches =
		strlist_new((const char *const *) syntax->build->patches);

	strlist_add(patches,
				(const char *const *) syntax->sides->patches[number > 0]);
	strlist_add(patches, strlist_vector(contender->patches));
	return patches;
}

/* A hook costs a little, so one that fits only some sides is for none. */
static bool
note_misfits(const Syntax *syntax, guint number, GError **error)
{
	const Contender *contender = syntax->sides->contenders->pdata[number];
	g_autoptr(GPtrArray) patches = patches_of(syntax, number);
	BuildOptions options = *syntax->build;
	bool success;

	options.patches = (char **) strlist_vector(patches);
	success = revision_note_misfits(contender->spec, &options, error);
	syntax->build->leave_out = options.leave_out;
	return success;
}

static bool
get_build(const Syntax *syntax, guint number, GError **error)
{
	const SideOptions *sides = syntax->sides;
	Contender *contender = sides->contenders->pdata[number];
	BuildOptions options = *syntax->build;
	g_autoptr(GPtrArray) patches = patches_of(syntax, number);
	g_autoptr(GPtrArray) extensions =
		strlist_new((const char *const *) options.extensions);

	strlist_add(extensions,
				(const char *const *) sides->extensions[number > 0]);
	options.patches =
		patches->len > 0 ? (char **) strlist_vector(patches) : NULL;
	options.extensions = (char **) strlist_vector(extensions);
	if (!(contender->build = build_get(contender->spec, &options, error)))
		return false;
	work_record_add_patches(syntax->work->record, strlist_vector(patches));
	return true;
}

static bool
for_each_contender(const Syntax *syntax,
				   bool (*step)(const Syntax *, guint, GError **), bool checks,
				   GError **error)
{
	for (guint i = 0; i < syntax->sides->contenders->len; i++)
	{
		if (step(syntax, i, error))
			continue;
		if (checks && i > 0 && error_is(*error, DYNO_ERROR_UNBUILDABLE))
			exit_with(CHECK_SKIP);
		return false;
	}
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
	return (options->contenders = contenders_parse(specs, error)) &&
		   for_each_contender(syntax, note_misfits, checks, error) &&
		   for_each_contender(syntax, get_build, checks, error);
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
