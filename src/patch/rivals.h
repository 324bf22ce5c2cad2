/*
 * rivals.h
 *	  Patches that were sent together, and stand in for one another.
 */
#ifndef RIVALS_H
#define RIVALS_H

#include "patch/piece.h"

/*
 * Keeps the doubtful labels that the other pieces of a bundle bear out, and
 * clears the rest.  What is named nocfbot and is for no branch is removed.
 */
extern void rivals_settle(GPtrArray *bundle);

#endif /* RIVALS_H */
