/*
 * lock.h
 *	  Locks on files, which the kernel drops when their holder dies.
 */
#ifndef COMMON_LOCK_H
#define COMMON_LOCK_H

#include "common/files.h"

/*
 * Takes an exclusive lock on a path; NAME.lock is made if need be.  If it must
 * wait, lock_take() tells the user what for; lock_try() returns -1 instead.
 */
extern Fd lock_take(const char *path, const char *waiting_for, GError **error);
extern Fd lock_try(const char *path);

/*
 * A shared lock on what exists.  It waits, for those who hold it only briefly.
 */
extern Fd lock_share(const char *path, GError **error);

#endif /* COMMON_LOCK_H */
