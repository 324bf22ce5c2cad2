/*
 * relink.h
 *	  Relinking postgres with its object files in a random order.
 */
#ifndef BUILD_RELINK_H
#define BUILD_RELINK_H

#include "build/build.h"
#include "common/account.h"

/*
 * Keeps in "prefix" what is needed to link again, or brings that up to date.
 * "link_line" is the command that linked postgres in "tree".  If it is empty,
 * or not of a form that we can repeat, the build cannot be relinked.
 * "account" is the one that compiled it, or NULL.
 */
extern bool relink_prepare(const char *link_line, const char *tree,
						   const char *prefix, const Account *account,
						   GError **error);

/*
 * Writes the program "path", with its object files in the seed's order.  Its
 * directory is made anew.
 */
extern bool relink_server(const Build *build, guint32 seed, const char *path,
						  GError **error);

#endif /* BUILD_RELINK_H */
