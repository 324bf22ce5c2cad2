/*
 * lines.h
 *	  Reading lines from a descriptor, without waiting for the end of one.
 */
#ifndef REMOTE_LINES_H
#define REMOTE_LINES_H

#include "common/base.h"

/* Adds what can be read at once.  False at the end of the input. */
extern bool lines_fill(GString *buffer, int fd);

/* Removes the first line and returns it, if it is whole; else NULL. */
extern char *lines_take(GString *buffer);

#endif /* REMOTE_LINES_H */
