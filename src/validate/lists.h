/*
 * lists.h
 *	  Lists of names and of line numbers, as a reply writes them.
 */
#ifndef VALIDATE_LISTS_H
#define VALIDATE_LISTS_H

#include "report/writer.h"

/* The JSON is never cut short. */
#define SHOWN_ITEMS 12

/* After "most" of the strings, says how many more there are. */
extern char *list_join(const json_t *strings, const char *separator,
					   size_t most);

/* Says nothing if the list is empty. */
extern void list_write(Writer *writer, const char *title,
					   const json_t *strings);

/* Appends ":3, 7-9" to the name of a file.  Each range is an array of two. */
extern void list_append_ranges(GString *text, const json_t *ranges);

#endif /* VALIDATE_LISTS_H */
