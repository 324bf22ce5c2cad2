/*
 * build_transfer.h
 *	  Getting a build to another machine.
 */
#ifndef REMOTE_BUILD_TRANSFER_H
#define REMOTE_BUILD_TRANSFER_H

#include "workload/experiment.h"

/* Returns the prefix that a build has over there. */
typedef char *(*Shipper)(const Build *build, void *arg, GError **error);

/* Adds to "places" those of the cell's builds that it lacks. */
extern bool shipment_place(const Cell *cell, json_t *places, Shipper ship,
						   void *arg, GError **error);

/* A checksum of the names, sizes and times of a tree's files */
extern char *shipment_stamp(const char *prefix);

/* The version of a released binary, which cannot be moved; else NULL */
extern const char *shipment_release(const Build *build);

/*
 * On the receiving machine: the prefix of a build that has been received, or
 * NULL.  It is then kept from eviction until we exit.
 */
extern char *shipment_find(const char *stamp);

/* Unpacks a build from the tar file on standard input. */
extern bool shipment_receive(const char *stamp, GError **error);

/* Writes such a file. */
extern bool shipment_pack(const Build *build, const char *path, GError **error);

#endif /* REMOTE_BUILD_TRANSFER_H */
