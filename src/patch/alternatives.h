/*
 * alternatives.h
 *	  Recognizing the versions of one patch for different branches.
 */
#ifndef PATCH_ALTERNATIVES_H
#define PATCH_ALTERNATIVES_H

#include "patch/input_file.h"

/*
 * Takes the files that were sent together.  Keeps each doubtful branch label
 * that another file confirms, and clears the rest.  Removes files named nocfbot
 * that have no label.
 */
extern void alternatives_resolve(GPtrArray *posting);

#endif /* PATCH_ALTERNATIVES_H */
