/*
 * manifest.h
 *	  The list of a cached build's files, which shows damage to it.
 *
 * A build that has lost a file would fail in some round, or run differently,
 * and that would pass for a finding.
 */
#ifndef MANIFEST_H
#define MANIFEST_H

#include "common/base.h"

/* Lists an installation, and then makes it the entry's "install". */
extern bool manifest_install(const char *staged, const char *entry,
							 GError **error);

/* Files that were added since, such as an extension's, are no damage. */
extern bool manifest_check(const char *entry, GError **error);

#endif /* MANIFEST_H */
