/*
 * csv.h
 *	  A result's raw samples, for spreadsheets and statistics programs.
 */
#ifndef RESULT_CSV_H
#define RESULT_CSV_H

#include "common/base.h"

/* Takes a result from store_load().  doc/reports.md lists the columns. */
extern char *csv_render(const json_t *result);

#endif /* RESULT_CSV_H */
