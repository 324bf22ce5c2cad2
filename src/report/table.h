/*
 * table.h
 *	  Aligned tables, as text or HTML.
 */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include "report/plot.h"

typedef struct Table Table;

/*
 * "alignment" has an l or an r for each column; its last letter serves for
 * any further columns.
 *
 * A table that is too wide is split, and each part repeats the key columns.
 * They are those before a "|", as in "lr|r", or else the first column alone.
 */
extern Table *table_new(const char *alignment);
extern void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* These start a row with the NULL-terminated "fields", which may be NULL. */
extern void table_head(Table *table, const char *const *fields);
extern void table_row(Table *table, const char *const *fields);

/* These add a field to the current row.  NULL and NAN show as "-". */
extern void table_text(Table *table, const char *text);
extern void table_number(Table *table, double value);
extern void table_amount(Table *table, double value, const char *unit);
extern void table_printf(Table *table, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

/* Gives a style to the latest field, and to the row's plot. */
extern void table_style(Table *table, Style style);

/* In HTML, links the latest field.  Takes over "target", which may be NULL. */
extern void table_link(Table *table, char *target);

/* Ends the current row with a plot, if the page has room for one. */
extern void table_plot(Table *table, PlotKind kind, const double *values,
					   size_t count);

/* The same for an object's speed_ratio, low and high */
extern void table_plot_ratio(Table *table, const json_t *test);

/* Has long labels go on lines of their own, if that avoids a split. */
extern void table_keep_whole(Table *table);

extern void table_render(const Table *table, Writer *writer);

#endif /* REPORT_TABLE_H */
