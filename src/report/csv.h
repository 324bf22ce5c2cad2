/*
 * csv.h
 *	  A result's raw samples, for spreadsheets and statistics programs.
 */
#ifndef CSV_H
#define CSV_H

#include "common/base.h"

/* Takes a result from store_load().  doc/reports.md lists the columns. */
extern char *csv_render(const json_t *result);

#endif /* CSV_H */
