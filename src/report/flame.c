/*
 * flame.c
 *	  A result's profiles, as flame graphs and as folded stacks.
 */
#include "report/flame.h"

#include <math.h>

#include "collect/calltree.h"
#include "common/json.h"
#include "common/text.h"
#include "explain/profile.h"
#include "store/records.h"

/* Of the whole; a thinner frame is a sample or two, and shows as its caller. */
#define THINNEST_FRAME 0.0002

#define NANOSECONDS 1e9

/* A bisect's cells have one label, and differ in their builds. */
static char *
title_of(const json_t *cell)
{
	const json_t *pair = cell_get(cell, pair);
	g_autofree char *a = text_short_id(json_text_at(pair, "a"));
	g_autofree char *b = text_short_id(json_text_at(pair, "b"));

	return pair ? g_strdup_printf("%s to %s", a, b)
				: g_strdup(cell_get(cell, label));
}

static int
compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *) a, *(const char *const *) b);
}

/* [name, A's nanoseconds, B's, callees...]; either node may be NULL. */
static json_t *
frame_of(const char *name, json_t *a, json_t *b, double least)
{
	double times[] = {calltree_weight(a), calltree_weight(b)};
	g_autoptr(json_t) both = json_object();
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	json_t *frame;
	const char *callee;
	json_t *unused;

	if (!(fmax(times[0], times[1]) >= least))
		return NULL;
	frame =
		json_pack("[s, o, o]", name, json_from_number(NANOSECONDS * times[0]),
				  json_from_number(NANOSECONDS * times[1]));
	json_object_update(both, a);
	json_object_update(both, b);
	json_object_del(both, OWN_WEIGHT);
	json_object_foreach(both, callee, unused)
		g_ptr_array_add(names, (char *) callee);
	g_ptr_array_sort(names, compare_names);
	for (guint i = 0; i < names->len; i++)
		json_array_append_new(
			frame,
			frame_of(names->pdata[i], json_object_get(a, names->pdata[i]),
					 json_object_get(b, names->pdata[i]), least));
	return frame;
}

static void
add_graph(const json_t *cell, Writer *writer)
{
	bool is_pair = json_array_size(cell_get(cell, sides)) == 2;
	g_autoptr(json_t) a = profile_tree(cell, 0);
	g_autoptr(json_t) b = profile_tree(cell, is_pair);
	g_autoptr(json_t) graph = json_pack(
		"{s:b, s:[o, o], s:o?}", "pair", is_pair, "grains",
		json_from_number(NANOSECONDS * profile_grain(cell, 0)),
		json_from_number(NANOSECONDS * profile_grain(cell, is_pair)), "root",
		frame_of("all", a, b,
				 THINNEST_FRAME *
					 fmin(calltree_weight(a), calltree_weight(b))));
	g_autofree char *json = json_dumps(graph, JSON_COMPACT | JSON_ENSURE_ASCII |
												  JSON_REAL_PRECISION(5));
	g_autoptr(GString) data = g_string_new(json);
	g_autofree char *title = title_of(cell);

	/* Only "<" can end a script, and JSON has another way to write it. */
	g_string_replace(data, "<", "\\u003c", 0);
	writer_markup(writer, "<section class=\"flame\"><h3>");
	writer_put(writer, STYLE_PLAIN, title);
	writer_markup(writer,
				  "</h3><noscript>The flame graph needs "
				  "JavaScript.</noscript><script type=\"application/json\">");
	g_string_append(writer->text, data->str);
	writer_markup(writer, "</script></section>\n");
}

bool
flame_graphs(const json_t *result, Writer *writer)
{
	bool any = false;
	json_t *cell;
	size_t i;

	json_array_foreach(result_get(result, cells), i, cell)
	{
		if (!profile_exists(cell))
			continue;
		if (!any)
			writer_section(writer, "CPU time per transaction");
		add_graph(cell, writer);
		any = true;
	}
	return any;
}

typedef struct Folder
{
	GString *out;
	const char *title;
	const char *side;
} Folder;

static void
put_frame(GString *out, const char *separator, const char *name)
{
	g_autofree char *printable = text_printable(name);

	g_string_append_printf(out, "%s%s", separator,
						   g_strdelimit(printable, ";", ':'));
}

static void
put_stack(const GPtrArray *functions, double seconds, void *arg)
{
	const Folder *folder = arg;

	put_frame(folder->out, "", folder->title);
	put_frame(folder->out, ";", folder->side);
	for (guint i = 0; i < functions->len; i++)
		put_frame(folder->out, ";", functions->pdata[i]);

	/* Picoseconds: tools want whole numbers, and a sample may be under 1 ns. */
	g_string_append_printf(folder->out, " %.0f\n", 1e12 * seconds);
}

char *
flame_folded(const json_t *result, GError **error)
{
	g_autoptr(GString) out = g_string_new(NULL);
	json_t *cell;
	size_t i;

	json_array_foreach(result_get(result, cells), i, cell)
		for (int side = 0; side < 2 && profile_exists(cell); side++)
		{
			g_autoptr(json_t) tree = profile_tree(cell, side);
			g_autofree char *title = title_of(cell);

			calltree_walk(tree, put_stack,
						  &(Folder){out, title, side == 0 ? "A" : "B"});
		}
	if (out->len > 0)
		return g_string_free(g_steal_pointer(&out), FALSE);
	refuse(error, "the result %s has no profile", result_get(result, id));
	error_hint(error, "measure with --explain, where perf works");
	return NULL;
}
