/*
 * table.c
 *	  Aligned tables, as text or HTML.
 *
 * Text that is too wide first loses its plots.  Then long labels get lines of
 * their own, and last the columns that are left over go into a further block.
 * Every block repeats the key columns, which say what each row is.
 */
#include "report/table.h"

#include <math.h>

#include "analysis/records.h"
#include "common/json.h"
#include "common/text.h"

#define COLUMN_GAP 2
#define SHORT_LABEL 24
#define SHORTEST_LABEL 4

typedef struct Row
{
	GPtrArray *fields;
	GPtrArray *links; /* of the first fields; any may be NULL */
	bool is_head;
	guint styled; /* the field that has the plot's style */
	Plot plot;
} Row;

struct Table
{
	char *alignment;
	bool keeps_whole;
	guint keys;		/* the number of key columns */
	GArray *rows;	/* of Row */
	GArray *widths; /* of int */
	double scale;	/* of the plots; NAN if there are none */
};

static void
row_clear(void *arg)
{
	Row *row = arg;

	g_ptr_array_unref(row->fields);
	g_ptr_array_unref(row->links);
	g_free(row->plot.values);
}

Table *
table_new(const char *alignment)
{
	Table *table = g_new0(Table, 1);
	g_auto(GStrv) parts = g_strsplit(alignment, "|", 2);

	table->alignment = g_strjoinv("", parts);
	table->keys = parts[1] ? strlen(parts[0]) : 1;
	table->rows = g_array_new(FALSE, FALSE, sizeof(Row));
	g_array_set_clear_func(table->rows, row_clear);
	table->widths = g_array_new(FALSE, TRUE, sizeof(int));
	table->scale = NAN;
	return table;
}

void
table_free(Table *table)
{
	g_free(table->alignment);
	g_array_unref(table->rows);
	g_array_unref(table->widths);
	g_free(table);
}

static Row *
current_row(const Table *table)
{
	return &g_array_index(table->rows, Row, table->rows->len - 1);
}

void
table_row(Table *table, const char *const *fields)
{
	Row row = {.fields = g_ptr_array_new_with_free_func(g_free),
			   .links = g_ptr_array_new_with_free_func(g_free)};

	g_array_append_val(table->rows, row);
	for (; fields && *fields; fields++)
		table_text(table, *fields);
}

void
table_head(Table *table, const char *const *fields)
{
	table_row(table, fields);
	current_row(table)->is_head = true;
}

void
table_text(Table *table, const char *text)
{
	GPtrArray *fields = current_row(table)->fields;
	int *width;

	text = text ? text : "-";
	g_ptr_array_add(fields, g_strdup(text));
	g_array_set_size(table->widths, MAX(table->widths->len, fields->len));
	width = &g_array_index(table->widths, int, fields->len - 1);
	*width = MAX(*width, writer_columns(text));
}

void
table_amount(Table *table, double value, const char *unit)
{
	g_autofree char *text = text_amount(value, unit);

	table_text(table, text);
}

void
table_number(Table *table, double value)
{
	table_amount(table, value, NULL);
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

void
table_style(Table *table, Style style)
{
	Row *row = current_row(table);

	row->styled = row->fields->len - 1;
	row->plot.style = style;
}

void
table_link(Table *table, char *target)
{
	Row *row = current_row(table);

	g_ptr_array_set_size(row->links, (int) row->fields->len - 1);
	g_ptr_array_add(row->links, target);
}

void
table_plot(Table *table, PlotKind kind, const double *values, size_t count)
{
	Plot *plot = &current_row(table)->plot;

	*plot = (Plot){kind, plot->style, count,
				   g_memdup2(values, count * sizeof(double))};
	table->scale = fmax(table->scale, plot_extent(plot));
}

void
table_plot_ratio(Table *table, const json_t *test)
{
	table_plot(table, PLOT_RATIO,
			   (double[]){verdict_get(test, speed_ratio),
						  verdict_get(test, low), verdict_get(test, high)},
			   3);
}

void
table_keep_whole(Table *table)
{
	table->keeps_whole = true;
}

static int
width_of(const Table *table, guint column)
{
	return g_array_index(table->widths, int, column);
}

static bool
is_right(const Table *table, guint column)
{
	return table->alignment[MIN(column, strlen(table->alignment) - 1)] == 'r';
}

static const char *
field_of(const Row *row, guint column)
{
	return column < row->fields->len ? row->fields->pdata[column] : "";
}

static void
put_field(const Row *row, guint column, Writer *writer)
{
	writer_put(writer, column == row->styled ? row->plot.style : STYLE_PLAIN,
			   field_of(row, column));
}

static void
render_html(const Table *table, Writer *writer)
{
	writer_markup(writer, "<div class=\"table\"><table>\n");
	for (guint r = 0; r < table->rows->len; r++)
	{
		const Row *row = &g_array_index(table->rows, Row, r);
		const char *tag = row->is_head ? "th" : "td";

		writer_markup(writer, "<tr>");
		for (guint c = 0; c < table->widths->len; c++)
		{
			const char *link =
				c < row->links->len ? row->links->pdata[c] : NULL;

			g_string_append_printf(writer->text, "<%s class=\"%c\">", tag,
								   is_right(table, c) ? 'r' : 'l');
			if (link)
				writer_markup(writer, "<a href=\"%s\">", link);
			put_field(row, c, writer);
			g_string_append_printf(writer->text, "%s</%s>", link ? "</a>" : "",
								   tag);
		}
		if (!isnan(table->scale))
		{
			writer_markup(writer, "<%s>", tag);
			plot_draw(&row->plot, table->scale, writer);
			writer_markup(writer, "</%s>", tag);
		}
		writer_markup(writer, "</tr>\n");
	}
	writer_markup(writer, "</table></div>\n");
}

/* The key columns, and beside them the columns from "from" to before "to" */
typedef struct Block
{
	int label_width;
	guint from;
	guint to;
	bool has_plots;
} Block;

static void
render_row(const Table *table, const Row *row, const Block *block,
		   Writer *writer)
{
	GString *text = writer->text;

	for (guint c = 0; c < block->to;
		 c = c + 1 == table->keys ? block->from : c + 1)
	{
		int width = c == 0 ? block->label_width : width_of(table, c);
		int padding = width - writer_columns(field_of(row, c));
		int before = is_right(table, c) ? MAX(padding, 0) : 0;

		g_string_append_printf(text, "%*s", before, "");
		if (padding < 0)
			paragraph(writer, "", "%s", field_of(row, c));
		else
			put_field(row, c, writer);
		g_string_append_printf(
			text, "%*s", (padding < 0 ? width : padding - before) + COLUMN_GAP,
			"");
	}
	if (block->has_plots)
		plot_draw(&row->plot, table->scale, writer);
	while (text->len > 0 && g_ascii_isspace(text->str[text->len - 1]))
		g_string_truncate(text, text->len - 1);
	g_string_append_c(text, '\n');
}

static void
render_text(const Table *table, Writer *writer)
{
	int room = writer->width;
	guint keys = MIN(table->keys, table->widths->len);
	Block block = {.to = keys};

	for (guint c = 1; c < table->widths->len; c++)
		room -= width_of(table, c) + COLUMN_GAP;
	block.label_width =
		MIN(width_of(table, 0), MAX(room, MIN(SHORT_LABEL, writer->width / 3)));
	if (table->keeps_whole && room >= SHORTEST_LABEL)
		block.label_width = MIN(block.label_width, room);
	block.has_plots = writer->format != WRITER_MAIL &&
					  room - width_of(table, 0) >= COLUMN_GAP + PLOT_COLUMNS;
	do
	{
		if (block.to > keys)
			writer_section(writer, NULL);
		room = writer->width - block.label_width;
		for (guint c = 1; c < keys; c++)
			room -= width_of(table, c) + COLUMN_GAP;
		for (block.from = block.to; block.to < table->widths->len; block.to++)
			if ((room -= width_of(table, block.to) + COLUMN_GAP) < 0 &&
				block.to > block.from)
				break;
		for (guint r = 0; r < table->rows->len; r++)
			render_row(table, &g_array_index(table->rows, Row, r), &block,
					   writer);
	} while (block.to < table->widths->len);
}

void
table_render(const Table *table, Writer *writer)
{
	if (table->widths->len > 0)
		(writer->format == WRITER_HTML ? render_html : render_text)(table,
																	writer);
}
