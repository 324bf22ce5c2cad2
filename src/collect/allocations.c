/*
 * allocations.c
 *	  The bytes that a server's processes ask of malloc().
 *
 * PostgreSQL keeps no such total, so the server runs with malloc_preload.c.
 * That library is embedded here, so that it is wherever pgdyno is.
 */
#include "collect/allocations.h"

#include <fcntl.h>
#include <math.h>

#include "common/account.h"

/* The name is relative, because LD_PRELOAD cannot hold a space or a colon. */
#define LIBRARY_FILE "./pgdyno_malloc.so"
#define ALLOCATIONS_FILE "pgdyno_allocations"

static const unsigned char library[] = {
#include "malloc_preload.inc"
};

/* A set-up may have put anything under the name, even a link. */
static Fd
create_file(const Cluster *cluster, const char *name, const void *bytes,
			size_t size, GError **error)
{
	g_autofree char *path = path_join(cluster->data, name);
	Fd fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0700);
	bool is_written = (fd >= 0 && write(fd, bytes, size) == (ssize_t) size) ||
					  fail_errno(error, "write", path);

	if (is_written && account_give(path, error))
		return fd;
	if (fd >= 0)
		close(fd);
	return -1;
}

Fd
allocations_set_up(Cluster *cluster, GError **error)
{
	g_auto(Fd) library_fd =
		create_file(cluster, LIBRARY_FILE, library, sizeof(library), error);
	guint64 zero = 0;

	cluster->preload = LIBRARY_FILE;
	return library_fd < 0 ? -1
						  : create_file(cluster, ALLOCATIONS_FILE, &zero,
										sizeof(zero), error);
}

double
allocations_total(Fd fd)
{
	guint64 total = 0;

	return pread(fd, &total, sizeof(total), 0) == sizeof(total) && total > 0
			   ? (double) total
			   : NAN;
}
