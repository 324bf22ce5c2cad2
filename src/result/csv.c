/*
 * csv.c
 *	  A result's raw samples, for spreadsheets and statistics programs.
 */
#include "result/csv.h"

#include "common/json.h"
#include "common/text.h"
#include "result/kinds.h"
#include "store/records.h"

#define FIXED_COLUMNS                                                          \
	"result", "cell", "label", "clients", "purpose", "round", "side", "build", \
		"taken"

/* A spreadsheet would take some beginnings for a formula, even in quotes. */
static void
put_text(GString *out, const char *text)
{
	g_autofree char *printable = text_printable(text);
	g_autoptr(GString) field = g_string_new(printable);

	if (text_matches("^ *[-=+@]", printable))
		g_string_prepend_c(field, '\'');
	g_string_replace(field, "\"", "\"\"", 0);
	g_string_append_printf(out, strpbrk(field->str, "\",; ") ? "\"%s\"" : "%s",
						   field->str);
}

static void
put_row(GString *out, json_t *columns, const json_t *row)
{
	const char *separator = "";
	const char *name;
	json_t *unused;

	json_object_foreach(columns, name, unused)
	{
		const json_t *value = json_object_get(row, name);

		g_string_append(out, separator);
		if (!row || json_is_string(value))
			put_text(out, row ? json_string_value(value) : name);
		else if (json_is_number(value))
			g_string_append_printf(out, "%.15g", json_number_value(value));
		separator = ",";
	}
	g_string_append(out, "\r\n");
}

static void
add_rows(json_t *rows, const json_t *result, size_t number, const char *list)
{
	const json_t *cell = json_array_get(result_get(result, cells), number);
	const char *purpose = json_text_at(cell_get(cell, pair), "purpose");
	const json_t *sides = cell_get(cell, sides);
	json_t *sample;
	size_t i;

	json_array_foreach(json_object_get(cell, list), i, sample)
	{
		bool is_b = sample_get(sample, side) == 1;
		json_t *row = json_object();

		json_object_update(row, sample_get(sample, metrics));
		json_put_text(row, "result", result_get(result, id));
		json_put_number(row, "cell", (double) number + 1);
		json_copy_fields(row, cell, ARGV("label", "clients"));
		json_put_text(row, "purpose",
					  streq(list, "evidence") ? "explain"
					  : purpose				  ? purpose
											  : "measure");
		json_copy_fields(row, sample, ARGV("round", "taken"));
		json_put_text(row, "side", is_b ? "B" : "A");
		json_put_text(
			row, "build",
			json_text_at(json_object_get(json_array_get(sides, is_b), "build"),
						 "spec"));
		json_array_append_new(rows, row);
	}
}

char *
csv_render(const json_t *result)
{
	const ResultKind *kind = result_kind(result, NULL);
	g_autoptr(json_t) rows = json_array();
	g_autoptr(json_t) columns = json_object();
	GString *out = g_string_new(NULL);
	json_t *row;
	size_t i;

	if (kind && kind->csv_rows)
	{
		g_autoptr(json_t) own = kind->csv_rows(result);

		json_array_extend(rows, own);
	}
	else
		for (const char *const *name = ARGV(FIXED_COLUMNS); *name; name++)
			json_object_set(columns, *name, json_null());
	for (i = 0; i < json_array_size(result_get(result, cells)); i++)
	{
		add_rows(rows, result, i, "samples");
		add_rows(rows, result, i, "evidence");
	}
	json_array_foreach(rows, i, row)
		json_object_update_missing(columns, row);

	put_row(out, columns, NULL);
	json_array_foreach(rows, i, row)
		put_row(out, columns, row);
	return g_string_free(out, FALSE);
}
