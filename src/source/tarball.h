/*
 * tarball.h
 *	  Getting upstream's source, and making sure that it is what was pinned.
 */
#ifndef SOURCE_TARBALL_H
#define SOURCE_TARBALL_H

#include "source/pins.h"

typedef struct FetchOptions
{
	char *tarball;		   /* the user's own copy */
	gboolean accept_minor; /* allow Debian's minor in place of ours */
} FetchOptions;

typedef struct Tarball
{
	char *path;
	char *version;
	char *sha256;
} Tarball;

/* From the cache, or else into it. */
extern Tarball *tarball_get(const Pin *pin, const FetchOptions *options,
							GError **error);
extern void tarball_free(Tarball *tarball);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tarball, tarball_free)

/* Checks the checksum, then unpacks what the top directory holds into dir. */
extern bool tarball_unpack(const Tarball *tarball, const char *dir,
						   GError **error);

#endif /* SOURCE_TARBALL_H */
