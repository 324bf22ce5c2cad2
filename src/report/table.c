/*
 * table.c
 *	  Aligned tables and wrapped paragraphs of plain text.
 */
#include "report/table.h"

#include "common/text.h"

#define COLUMN_GAP 2
#define SHORT_LABEL 24

static int page_width = TEXT_WIDTH;

struct Table
{
	char *alignment;
	GPtrArray *rows; /* of GPtrArray of strings */
	GArray *widths;	 /* of int */
};

static int
width_of(const char *text)
{
	return (int) g_utf8_strlen(text, -1);
}

void
table_set_width(int width)
{
	page_width = width;
}

Table *
table_new(const char *alignment)
{
	Table *table = g_new(Table, 1);

	table->alignment = g_strdup(alignment);
	table->rows =
		g_ptr_array_new_with_free_func((GDestroyNotify) g_ptr_array_unref);
	table->widths = g_array_new(FALSE, TRUE, sizeof(int));
	return table;
}

void
table_free(Table *table)
{
	g_free(table->alignment);
	g_ptr_array_unref(table->rows);
	g_array_unref(table->widths);
	g_free(table);
}

void
table_row(Table *table, const char *const *fields)
{
	g_ptr_array_add(table->rows, g_ptr_array_new_with_free_func(g_free));
	for (; fields && *fields; fields++)
		table_text(table, *fields);
}

void
table_text(Table *table, const char *text)
{
	GPtrArray *row = table->rows->pdata[table->rows->len - 1];
	char *field = text_printable(text ? text : "-");
	int *width;

	g_ptr_array_add(row, field);
	g_array_set_size(table->widths, MAX(table->widths->len, row->len));
	width = &g_array_index(table->widths, int, row->len - 1);
	*width = MAX(*width, width_of(field));
}

void
table_number(Table *table, double value)
{
	g_autofree char *text = text_number(value);

	table_text(table, text);
}

void
table_printf(Table *table, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	table_text(table, text);
}

/* In a table that is too wide, a long label gets a line of its own. */
static int
first_column_width(const Table *table)
{
	int room = page_width;

	for (guint c = 1; c < table->widths->len; c++)
		room -= g_array_index(table->widths, int, c) + COLUMN_GAP;
	if (table->widths->len == 0)
		return 0;
	return MIN(g_array_index(table->widths, int, 0), MAX(room, SHORT_LABEL));
}

void
table_render(const Table *table, GString *out)
{
	size_t last_letter = strlen(table->alignment) - 1;
	int first_width = first_column_width(table);

	for (guint r = 0; r < table->rows->len; r++)
	{
		const GPtrArray *row = table->rows->pdata[r];
		g_autoptr(GString) line = g_string_new(NULL);

		for (guint c = 0; c < row->len; c++)
		{
			const char *field = row->pdata[c];
			int width =
				c == 0 ? first_width : g_array_index(table->widths, int, c);
			int padding = width - width_of(field);
			int before =
				table->alignment[MIN(c, last_letter)] == 'r' ? padding : 0;

			if (padding < 0)
				g_string_append_printf(line, "%s\n%*s", field,
									   width + COLUMN_GAP, "");
			else
				g_string_append_printf(line, "%*s%s%*s", before, "", field,
									   padding - before + COLUMN_GAP, "");
		}
		g_string_append_printf(out, "%s\n", g_strchomp(line->str));
	}
}

void
verbatim(GString *out, const char *lead, const char *text)
{
	g_autofree char *printable = text_printable(text);

	g_string_append_printf(out, "%s%s\n", lead, printable);
}

void
paragraph(GString *out, const char *lead, const char *format, ...)
{
	g_autofree char *text = NULL;
	g_autofree char *printable = NULL;
	g_auto(GStrv) words = NULL;
	int indent = width_of(lead);
	int column = indent;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	printable = text_printable(text);
	words = g_strsplit(printable, " ", -1);

	g_string_append(out, lead);
	for (char **word = words; *word; word++)
	{
		if (!**word)
			continue;
		if (column > indent && column + 1 + width_of(*word) > page_width)
		{
			g_string_append_printf(out, "\n%*s", indent, "");
			column = indent;
		}
		g_string_append_printf(out, "%s%s", column > indent ? " " : "", *word);
		column += (column > indent) + width_of(*word);
	}
	g_string_append_c(out, '\n');
}
