/*
 * files.h
 *	  Files and directory trees.
 */
#ifndef COMMON_FILES_H
#define COMMON_FILES_H

#include <sys/stat.h>
#include <unistd.h>

#include "common/base.h"

#define path_join(...) g_build_filename(__VA_ARGS__, NULL)

/* A file descriptor that g_auto() closes.  Locks are held through these. */
typedef int Fd;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Fd, close, -1)

static inline bool
path_exists(const char *path)
{
	return g_file_test(path, G_FILE_TEST_EXISTS);
}

static inline bool
is_older(const struct stat *a, const struct stat *b)
{
	return a->st_mtim.tv_sec != b->st_mtim.tv_sec
			   ? a->st_mtim.tv_sec < b->st_mtim.tv_sec
			   : a->st_mtim.tv_nsec < b->st_mtim.tv_nsec;
}

extern bool path_is_networked(const char *path);

/* The contents of a small file of ours or the kernel's, or NULL. */
extern char *file_peek(const char *path);

/* The first 64 MB of a log that anyone may have filled, or NULL */
extern char *file_head(const char *path);

/* A user's file or pipe, or with no "path" standard input */
extern GBytes *file_read(const char *path, int limit_mb, GError **error);

/* Replaces a file durably: a crash leaves the old contents or the new. */
extern bool file_write(const char *path, const char *text, int mode,
					   GError **error);

/* Writes in place, as a shell's ">" does. */
extern bool file_overwrite(const char *path, const char *text, GError **error);
extern bool file_overwrite_bytes(const char *path, const char *bytes,
								 size_t size, GError **error);

/*
 * Writes a file that the user has named, which may be a link, a pipe or a
 * device.  If the disk is full, what was there stays, and nothing new is left.
 */
extern bool file_save(const char *path, const char *bytes, size_t size,
					  GError **error);

extern char *file_sha256(const char *path, GError **error);

extern bool dir_make(const char *path, GError **error);

/* The names in a directory, sorted.  Empty if it cannot be read. */
extern GPtrArray *dir_list(const char *path);

/* Removes a file or tree, if it is there, without following links. */
extern bool tree_remove(const char *path, GError **error);

/*
 * Visits all in a tree but its directories, in the order of their names, and
 * without following links.  Returns false as soon as the visitor does.
 */
typedef bool (*FileVisitor)(const char *path, const struct stat *status,
							void *arg);
extern bool tree_walk(const char *path, FileVisitor visit, void *arg);

/* A line with the path, size and time of each file in a tree */
extern char *tree_listing(const char *path);

/* The sizes of the files in a tree, added up. */
extern double tree_bytes(const char *path);

/*
 * Has the kernel drop a tree's files from its cache, or read them into it.
 * Only what has been written back can be dropped.
 */
extern bool tree_set_cached(const char *path, bool cached, GError **error);

/* Waits until the file system of "path" has nothing left to write back. */
extern bool tree_flush(const char *path, GError **error);

#endif /* COMMON_FILES_H */
