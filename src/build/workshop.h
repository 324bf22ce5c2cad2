/*
 * workshop.h
 *	  A work tree of our own, in which one revision is built after another.
 */
#ifndef WORKSHOP_H
#define WORKSHOP_H

#include "build/recipe.h"
#include "source/snapshot.h"

/*
 * Builds the snapshot, whose listing is given, and installs it as "install" in
 * the directory "entry", unless another command has done so meanwhile.
 */
extern bool workshop_build(const Recipe *recipe, const Snapshot *snapshot,
						   const char *listing, const char *entry,
						   GError **error);

#endif /* WORKSHOP_H */
