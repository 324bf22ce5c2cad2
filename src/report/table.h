/*
 * table.h
 *	  Aligned tables and wrapped paragraphs of plain text.
 *
 * Whatever goes in comes out printable: no text of a user's can reach the
 * terminal as a control sequence.
 */
#ifndef TABLE_H
#define TABLE_H

#include "common/base.h"

#define TEXT_WIDTH 78

/* The columns that tables and paragraphs keep within, where they can */
extern void table_set_width(int width);

typedef struct Table Table;

/*
 * "alignment" has an l or an r for each column; its last letter serves for
 * any further columns.
 */
extern Table *table_new(const char *alignment);
extern void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Starts a row with the NULL-terminated "fields", which may be NULL. */
extern void table_row(Table *table, const char *const *fields);

/* These add a field to the current row.  NULL and NAN show as "-". */
extern void table_text(Table *table, const char *text);
extern void table_number(Table *table, double value);
extern void table_printf(Table *table, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

extern void table_render(const Table *table, GString *out);

/* One line, as it is */
extern void verbatim(GString *out, const char *lead, const char *text);

/* Wraps a paragraph; lines after the first are indented as far as "lead". */
extern void paragraph(GString *out, const char *lead, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

#endif /* TABLE_H */
