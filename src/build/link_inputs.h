/*
 * link_inputs.h
 *	  Keeping with an installation what is needed to link its programs again.
 */
#ifndef BUILD_LINK_INPUTS_H
#define BUILD_LINK_INPUTS_H

#include "build/build_dirs.h"

/*
 * Keeps the inputs of the server and its modules in "prefix", or brings them up
 * to date.  Each of "links" has a "directory", a "command" and its "output".
 * If the server's is not one that we can repeat, keeps the reason instead.
 */
extern bool link_inputs_keep(const json_t *links, const BuildDirs *build_dirs,
							 const char *prefix, GError **error);

#endif /* BUILD_LINK_INPUTS_H */
