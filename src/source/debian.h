/*
 * debian.h
 *	  PostgreSQL's tarball from Debian's source package.
 */
#ifndef SOURCE_DEBIAN_H
#define SOURCE_DEBIAN_H

#include "source/pins.h"

/*
 * Looks in the signed indexes of the machine's own Debian mirror, keeping
 * apt's state in "dir".  Returns the offer of the pinned tarball if there is
 * one, and else that of the newest other minor release.  An offer is an
 * object with the keys version, sha256, file, and package (as NAME=VERSION).
 */
extern json_t *debian_find(const Pin *pin, const char *dir, GError **error);

/* Keeps the best offer among the stanzas that "apt-cache showsrc" printed. */
extern void debian_choose_offer(const Pin *pin, const char *stanzas,
								json_t **best);

/* Downloads an offer found in "dir", and returns the tarball's path there. */
extern char *debian_download(const json_t *offer, const char *dir,
							 GError **error);

#endif /* SOURCE_DEBIAN_H */
