/*
 * uncompiled.c
 *	  Which of a series' changes the compiler did not see.
 *
 * dependencies.c knows which files it read, and for which
 * objects.  To learn which branches of #if it took, we put a probe (a numbered
 * #warning) into each changed branch, and have those objects syntax-checked
 * again.  One more probe goes before the outermost #if.  If even that one is
 * not reported, the check did not work, and the result is marked uncertain.
 */
#include "validate/uncompiled.h"

#include "common/console.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "validate/dependencies.h"
#include "validate/features.h"

#define PROBE "pgdyno_probe_"
#define WINDOWS "(?i)win32|win64|cygwin|_MSC_VER|mingw|windows|pgevent|SSPI"

/* Besides the other build system's files, no build of ours uses these. */
#define NOT_BUILT "^doc/src/|^src/tools/msvc/|\\.rc$"

/* A header's probes are usually all reported by the first few objects. */
#define OBJECTS_AT_ONCE 32

typedef struct Source
{
	const Change *change;
	json_t
		*objects; /* borrowed from dependencies_find(); NULL if not compiled */
	GHashTable *probes; /* maps a line to the number of the probe before it */
} Source;

typedef struct Scan
{
	GPtrArray *sources;
	GHashTable *reported; /* the probes that the compiler has printed */
	int probes;
} Scan;

static void
source_free(void *arg)
{
	Source *source = arg;

	g_hash_table_unref(source->probes);
	g_free(source);
}

static void
scan_clear(Scan *scan)
{
	g_ptr_array_unref(scan->sources);
	g_hash_table_unref(scan->reported);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scan, scan_clear)

static void
add_source(Scan *scan, const Change *change, const json_t *dependencies)
{
	Source *source = g_new(Source, 1);

	*source = (Source){.change = change,
					   .objects = json_object_get(dependencies, change->path),
					   .probes = g_hash_table_new(NULL, NULL)};
	g_ptr_array_add(scan->sources, source);
}

static void
add_probe(Scan *scan, Source *source, int line)
{
	if (!g_hash_table_contains(source->probes, GINT_TO_POINTER(line)))
		g_hash_table_insert(source->probes, GINT_TO_POINTER(line),
							GINT_TO_POINTER(++scan->probes));
}

static bool
write_probes(Scan *scan, Source *source, const BuildDirs *build_dirs,
			 GError **error)
{
	const Change *change = source->change;
	g_autofree char *path = path_join(build_dirs->tree, change->path);
	g_auto(GStrv) lines = g_strsplit(change->text, "\n", -1);
	g_autoptr(GString) text = g_string_new(NULL);

	for (guint i = 0; i < change->ranges->len; i++)
		for (const Conditional *branch =
				 g_array_index(change->ranges, LineRange, i).branch;
			 branch; branch = branch->parent)
		{
			add_probe(scan, source, branch->first);
			if (!branch->parent)
				add_probe(scan, source, branch->opening);
		}
	for (int i = 0; lines[i]; i++)
	{
		void *number =
			g_hash_table_lookup(source->probes, GINT_TO_POINTER(i + 1));

		if (number)
			g_string_append_printf(text, "#warning " PROBE "%d\n",
								   GPOINTER_TO_INT(number));
		g_string_append_printf(text, "%s\n", lines[i]);
	}
	return g_hash_table_size(source->probes) == 0 ||
		   file_overwrite(path, text->str, error);
}

static void
collect_probes(const char *line, void *arg)
{
	int number = text_capture_number("warning: .*" PROBE "(\\d+)", line, 0);

	if (number > 0)
		g_hash_table_add(((Scan *) arg)->reported, GINT_TO_POINTER(number));
}

static bool
is_reported(const Scan *scan, const Source *source, int line)
{
	return g_hash_table_contains(
		scan->reported,
		g_hash_table_lookup(source->probes, GINT_TO_POINTER(line)));
}

static bool
all_are_reported(const Scan *scan, const Source *source)
{
	GHashTableIter each;
	void *number;

	for (g_hash_table_iter_init(&each, source->probes);
		 g_hash_table_iter_next(&each, NULL, &number);)
		if (!g_hash_table_contains(scan->reported, number))
			return false;
	return true;
}

static bool
run_probes(Scan *scan, const Source *source, const BuildDirs *build_dirs,
		   GError **error)
{
	const char *dir;
	json_t *objects;

	json_object_foreach(source->objects, dir, objects)
		for (size_t next = 0; next < json_array_size(objects) &&
							  !all_are_reported(scan, source);)
		{
			g_autoptr(json_t) some = json_array();

			while (next < json_array_size(objects) &&
				   json_array_size(some) < OBJECTS_AT_ONCE)
				json_array_append(some, json_array_get(objects, next++));
			console_progress("checking which parts of %s were compiled",
							 source->change->path);

			/* A failure shows as probes that are not reported. */
			dependencies_remake(
				build_dirs, dir, some, "-fsyntax-only -Wno-error",
				(Command){.on_line = collect_probes, .arg = scan}, NULL);
			if (!interrupt_check(error))
				return false;
		}
	return true;
}

/* "branch" is NULL for a whole file. */
static json_t *
add_uncompiled(json_t *build, const char *path, const Conditional *branch,
			   bool is_certain)
{
	const char *condition = branch ? branch->condition : NULL;
	const char *words = branch ? condition : path;

	/* Installing a library would not enable the code for its absence. */
	bool is_negated = branch && branch->is_negated;
	const json_t *feature =
		is_negated
			? NULL
			: features_lacking(json_object_get(build, "features"), words);
	json_t *uncompiled = json_object();

	json_put_text(uncompiled, "file", path);
	json_put_text(uncompiled, "condition", condition);
	json_object_set_new(uncompiled, "lines", json_array());
	json_object_set_new(uncompiled, "certain", json_boolean(is_certain));
	json_object_set_new(
		uncompiled, "windows",
		json_boolean(!is_negated && !feature && text_matches(WINDOWS, words)));
	json_put_text(uncompiled, "feature", json_text_at(feature, "name"));
	json_put_text(uncompiled, "package",
				  streq(json_text_at(feature, "state"), "not installed")
					  ? json_text_at(feature, "package")
					  : NULL);
	json_append_at(build, "not_compiled", uncompiled);
	return uncompiled;
}

static void
record_source(const Scan *scan, const Source *source, json_t *build)
{
	const Change *change = source->change;
	const Conditional *previous = NULL;
	bool is_any_seen = change->ranges->len == 0;
	json_t *uncompiled = NULL;

	if (!source->objects)
	{
		add_uncompiled(build, change->path, NULL, true);
		return;
	}
	for (guint i = 0; i < change->ranges->len; i++)
	{
		const LineRange *range = &g_array_index(change->ranges, LineRange, i);
		const Conditional *skipped = NULL;
		int opening = 0;

		for (const Conditional *branch = range->branch; branch;
			 branch = branch->parent)
		{
			if (!is_reported(scan, source, branch->first))
				skipped = branch;
			opening = branch->opening;
		}
		is_any_seen |= !skipped;
		if (!skipped)
			continue;
		if (skipped != previous)
			uncompiled = add_uncompiled(build, change->path, skipped,
										is_reported(scan, source, opening));
		json_append_at(uncompiled, "lines",
					   json_pack("[i, i]", range->first, range->last));
		previous = skipped;
	}
	if (is_any_seen)
		json_append_printf(json_object_get(build, "compiled"), "%s",
						   change->path);
}

bool
uncompiled_find(const BuildDirs *build_dirs, const GPtrArray *changes,
				json_t *build, GError **error)
{
	g_auto(Scan) scan = {.sources = g_ptr_array_new_with_free_func(source_free),
						 .reported = g_hash_table_new(NULL, NULL)};
	g_autoptr(json_t) dependencies = dependencies_find(build_dirs, changes);
	g_autoptr(json_t) not_built = json_array();
	GPtrArray *sources = scan.sources;

	for (guint i = 0; i < changes->len; i++)
	{
		const Change *change = changes->pdata[i];

		if (change->text)
			add_source(&scan, change, dependencies);
		else if (text_matches(NOT_BUILT, change->path) ||
				 build_system_owns(build_system_other(build_dirs->system),
								   change->path))
			json_append_printf(not_built, "%s", change->path);
	}
	for (guint i = 0; i < sources->len; i++)
		if (((Source *) sources->pdata[i])->objects &&
			!write_probes(&scan, sources->pdata[i], build_dirs, error))
			return false;
	for (guint i = 0; i < sources->len; i++)
		if (!run_probes(&scan, sources->pdata[i], build_dirs, error))
			return false;

	json_object_update_new(build,
						   json_pack("{s:[], s:[], s:O}", "compiled",
									 "not_compiled", "not_built", not_built));
	for (guint i = 0; i < sources->len; i++)
		record_source(&scan, sources->pdata[i], build);
	return true;
}
