/*
 * manifest.h
 *	  The list of a cached build's files, which shows damage to it.
 *
 * A build that has lost a file would fail in some round, or run differently,
 * and that could be mistaken for a result.
 */
#ifndef BUILD_MANIFEST_H
#define BUILD_MANIFEST_H

#include "common/base.h"

#define MANIFEST_FILE "manifest.json"

/* Lists an installation, and then makes it the entry's "install". */
extern bool manifest_install(const char *staged, const char *entry,
							 GError **error);

/* The entry's size, without a walk through its files if it has a manifest */
extern double manifest_bytes(const char *entry);

/* Files that were added since, such as an extension's, are no damage. */
extern bool manifest_check(const char *entry, GError **error);

#endif /* BUILD_MANIFEST_H */
