/*
 * summary.h
 *	  A stored replay, as a document.
 */
#ifndef REPLAY_SUMMARY_H
#define REPLAY_SUMMARY_H

#include "common/base.h"

/* Adds the fields that doc/results.md lists for a replay. */
extern void replay_summarise(const json_t *result, json_t *document);

#endif /* REPLAY_SUMMARY_H */
