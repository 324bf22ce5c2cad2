/*
 * report.h
 *	  The report of pgdyno replay.
 */
#ifndef REPLAY_REPORT_H
#define REPLAY_REPORT_H

#include "report/writer.h"

extern void report_replay(const json_t *document, Writer *writer);

#endif /* REPLAY_REPORT_H */
