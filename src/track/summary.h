/*
 * summary.h
 *	  A stored track, as a document.  doc/track.md lists its fields.
 */
#ifndef TRACK_SUMMARY_H
#define TRACK_SUMMARY_H

#include "common/base.h"

extern void track_summarise(const json_t *result, json_t *document);

/* A row for each commit, with a column for each series */
extern json_t *track_csv_rows(const json_t *result);

#endif /* TRACK_SUMMARY_H */
