/*
 * alternatives.h
 *	  Patches that were sent together, and stand in for one another.
 */
#ifndef PATCH_ALTERNATIVES_H
#define PATCH_ALTERNATIVES_H

#include "patch/input_file.h"

/*
 * Keeps the doubtful labels that the other files of a bundle bear out, and
 * clears the rest.  What is named nocfbot and is for no branch is removed.
 */
extern void alternatives_resolve(GPtrArray *posting);

#endif /* PATCH_ALTERNATIVES_H */
