/*
 * build_transfer.h
 *	  Copying a build to another machine.
 */
#ifndef REMOTE_BUILD_TRANSFER_H
#define REMOTE_BUILD_TRANSFER_H

#include "workload/experiment.h"

/*
 * Makes a build available on the other machine, and returns its prefix there.
 */
typedef char *(*BuildSender)(const Build *build, void *arg, GError **error);

/*
 * Sends each build of the cell that is not yet in "prefixes", which maps local
 * prefixes to remote ones.
 */
extern bool build_transfer_cell(const Cell *cell, json_t *prefixes,
								BuildSender send_build, void *arg,
								GError **error);

/* A checksum of the names, sizes and times of a tree's files */
extern char *build_transfer_stamp(const char *prefix);

/* The version of a released binary, which cannot be moved; else NULL */
extern const char *build_transfer_release(const Build *build);

/*
 * On the receiving machine: the prefix of a build that has been received, or
 * NULL.  It is then kept from eviction until we exit.
 */
extern char *build_transfer_find(const char *stamp);

/* Unpacks a build from the tar file on standard input. */
extern bool build_transfer_receive(const char *stamp, GError **error);

/* Writes the tar file for build_transfer_receive(). */
extern bool build_transfer_pack(const Build *build, const char *path,
								GError **error);

#endif /* REMOTE_BUILD_TRANSFER_H */
