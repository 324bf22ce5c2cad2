/*
 * listing.c
 *	  The entries of "pgdyno list", and their copies in the store.
 *
 * An entry takes a whole analysis, so the store keeps it until the result
 * changes.  It is good only for the program that made it: another may word it
 * differently, or have a fault of the analysis mended.
 */
#include "result/listing.h"

#include "common/interrupt.h"
#include "common/json.h"
#include "config.h"
#include "report/parts.h"
#include "result/document.h"
#include "result/text.h"
#include "store/store.h"

/* What was measured, where a headline does not say */
static char *
subject_of(const json_t *document)
{
	const json_t *cell =
		json_object_get(document, "sides")
			? document
			: json_array_get(json_object_get(document, "cells"), 0);
	const char *series =
		json_text_at(json_object_get(document, "series"), "description");
	const char *specs[2] = {0};

	for (int side = 0; side < report_sides(cell); side++)
		specs[side] =
			json_text_at(side_get(report_side(cell, side), build), "spec");
	if (series || !specs[0])
		return g_strdup(series ? series : json_text_at(document, "label"));
	return specs[1] ? g_strdup_printf("A: %s, B: %s", specs[0], specs[1])
					: g_strdup(specs[0]);
}

static json_int_t
count_samples(const json_t *result)
{
	size_t count = 0;
	json_t *cell;
	size_t i;

	json_array_foreach(result_get(result, cells), i, cell)
		count += json_array_size(cell_get(cell, samples));
	return (json_int_t) count;
}

/* One result that cannot be read must not hide the others. */
static json_t *
entry_of(Store *store, const char *id, json_t *to_keep)
{
	g_autoptr(GError) problem = NULL;
	g_autoptr(json_t) result = store_load_brief(store, id, &problem);
	g_autoptr(json_t) document = result ? document_of(result, &problem) : NULL;
	g_autoptr(Writer) writer = writer_new(WRITER_FILE);
	g_autofree char *subject = subject_of(document);
	json_t *entry = json_pack("{s:s}", "id", id);

	if (document)
		report_findings(document, writer);
	else
		writer_headline(writer, STYLE_WORSE, "%.*s",
						(int) strcspn(problem->message, "\n"),
						problem->message);
	json_copy_fields(entry, result,
					 ARGV("kind", "created", "status", "imported"));
	json_put_text(entry, "summary", writer->headlines->str);
	json_put_text(entry, "subject", subject);

	/* The cause of a failure may pass. */
	if (document)
		json_array_append_new(to_keep,
							  json_pack("{s:O, s:I}", "entry", entry, "samples",
										count_samples(result)));
	return entry;
}

/* A store that cannot be written is only slower to list. */
static void
keep(Store *store, const json_t *entries)
{
	if (json_array_size(entries) > 0)
		store_put_summaries(store, PGDYNO_SOURCE, entries, NULL);
}

bool
listing_visit(int limit, ListingVisitor visit, void *arg, GError **error)
{
	g_autoptr(Store) store = store_open(error);
	g_autoptr(json_t) rows =
		store ? store_list(store, limit, PGDYNO_SOURCE, error) : NULL;
	g_autoptr(json_t) to_keep = json_array();
	bool success = rows != NULL;

	for (size_t i = 0; success && i < json_array_size(rows); i++)
	{
		json_t *row = json_array_get(rows, i);
		g_autoptr(json_t) entry =
			json_is_string(row)
				? entry_of(store, json_string_value(row), to_keep)
				: json_incref(row);

		success = visit(entry, arg, error) && interrupt_check(error);
	}
	keep(store, to_keep);
	return success;
}

void
listing_prepare(const char *id)
{
	g_autoptr(Store) store = store_open(NULL);
	g_autoptr(json_t) to_keep = json_array();

	if (store)
		json_decref(entry_of(store, id, to_keep));
	keep(store, to_keep);
}
