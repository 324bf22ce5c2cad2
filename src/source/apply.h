/*
 * apply.h
 *	  Applying mailed patches to a snapshot, and saying how that went.
 */
#ifndef APPLY_H
#define APPLY_H

#include "patch/piece.h"
#include "source/snapshot.h"

/*
 * Applies an array of Piece, up to the first that fails.  Returns the record
 * of each, as "patches" in doc/validate.md.  An error is never a patch's fault.
 */
extern json_t *apply_series(Snapshot *snapshot, const GPtrArray *patches,
							GError **error);

#endif /* APPLY_H */
