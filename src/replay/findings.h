/*
 * findings.h
 *	  What the samples of a replay show.
 */
#ifndef REPLAY_FINDINGS_H
#define REPLAY_FINDINGS_H

#include "common/base.h"

/* Refuses a replay whose [finding] sections name unknown kinds or cells. */
extern bool findings_check(json_t *replay, GError **error);

/*
 * Works out the [finding] sections of a replay from its stored cells.  Each
 * becomes an object with a name, a kind, its sentences in "text", and the
 * figures behind them.  "conclusion" has the start of the text, and "detail"
 * the rest.  A finding that the samples cannot answer is left out.
 * The cells with two sides are in "pairs", and not in the result.
 */
extern json_t *findings_compute(const json_t *result, const json_t *pairs);

#endif /* REPLAY_FINDINGS_H */
