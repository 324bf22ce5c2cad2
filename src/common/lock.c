/*
 * lock.c
 *	  Locks on files, which the kernel drops when their holder dies.
 */
#include "common/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "common/console.h"
#include "common/interrupt.h"

Fd
lock_try(const char *path)
{
	/* NFS wants it writable; a directory or another user's file cannot be. */
	Fd fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);

	if (fd < 0)
		fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
	if (fd < 0 && errno == ENOENT && g_str_has_suffix(path, ".lock"))
		fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0644);
	if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0)
	{
		int cause = errno;

		close(fd);
		errno = cause;
		return -1;
	}
	return fd;
}

Fd
lock_take(const char *path, const char *waiting_for, GError **error)
{
	for (bool told = false;; told = true)
	{
		Fd fd = lock_try(path);

		if (fd >= 0)
			return fd;
		if (errno != EWOULDBLOCK)
		{
			fail_errno(error, "lock", path);
			return -1;
		}
		if (!told)
			console_note("waiting for %s", waiting_for);
		if (!interrupt_wait(-1, 0.2, error))
			return -1;
	}
}

Fd
lock_share(const char *path, GError **error)
{
	Fd fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);

	if (fd >= 0 && flock(fd, LOCK_SH) == 0)
		return fd;
	fail_errno(error, "lock", path);
	if (fd >= 0)
		close(fd);
	return -1;
}
