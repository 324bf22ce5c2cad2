/*
 * archive.h
 *	  libarchive's reader, for g_autoptr().
 */
#ifndef COMMON_ARCHIVE_H
#define COMMON_ARCHIVE_H

#include <archive.h>

#include "common/base.h"

typedef struct archive ArchiveReader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArchiveReader, archive_read_free)

#endif /* COMMON_ARCHIVE_H */
