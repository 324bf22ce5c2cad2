/*
 * import.c
 *	  pgdyno import
 */
#include "cmd/cmd.h"
#include "common/console.h"
#include "common/json.h"
#include "result/document.h"
#include "result/listing.h"
#include "store/export.h"
#include "store/store.h"

/* If other samples have its id, as after a resumed bisect, it gets another. */
static bool
add_to_store(json_t *result, GError **error)
{
	g_autoptr(Store) store = store_open(error);
	g_autoptr(json_t) known =
		store ? store_load(store, result_get(result, id), NULL) : NULL;
	g_autofree char *id = store_new_id();

	json_copy_fields(result, known, ARGV("imported"));
	if (known && json_equal(known, result))
	{
		console_note("%s is in the store already", result_get(result, id));
		return true;
	}
	if (known)
	{
		console_note("a different result with the id %s is already stored, so "
					 "this one gets the id %s",
					 result_get(result, id), id);
		result_put(result, id, id);
	}
	return store && store_import(store, result, error);
}

bool
cmd_import(char **argv, GError **error)
{
	const Syntax syntax = {
		.usage = "import FILE",
		.summary = "Adds an exported result to the store, and prints its id. "
				   "FILE may be - for\nstandard input.",
		.example = "pgdyno import slowdown.json.gz && pgdyno report",
		.min_args = 1,
		.max_args = 1};
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);
	g_autoptr(json_t) result =
		args ? export_read(streq(args[0], "-") ? NULL : args[0], error) : NULL;
	g_autoptr(json_t) document = result ? document_of(result, error) : NULL;
	g_autoptr(Writer) writer = writer_new(WRITER_FILE);
	g_autofree char *line = NULL;

	if (!document)
		return false;

	/* First, so that a result that would crash "list" is never stored. */
	report_findings(document, writer);
	if (!add_to_store(result, error))
		return false;
	listing_prepare(result_get(result, id));
	console_note("%s", writer->headlines->str);
	line = g_strconcat(result_get(result, id), "\n", NULL);
	return print_text(line, error);
}
