/*
 * malloc_preload.c
 *	  A library for LD_PRELOAD that adds up the bytes asked of malloc().
 *
 * It is not linked into pgdyno; allocations.c carries the compiled library.
 * The total is in a shared mapping, so the postmaster's children add to it too.
 */
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* In the data directory, where the server starts; see allocations.c. */
#define ALLOCATIONS_FILE "pgdyno_allocations"

/* glibc's own allocator, under the names that it exports for this purpose */
extern void *libc_malloc(size_t size) __asm__("__libc_malloc");
extern void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
extern void *libc_realloc(void *old, size_t size) __asm__("__libc_realloc");

static _Atomic uint64_t *total;

__attribute__((constructor)) static void
map_total(void)
{
	int fd = open(ALLOCATIONS_FILE, O_RDWR | O_CLOEXEC);
	void *mapping =
		mmap(NULL, sizeof(*total), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (mapping != MAP_FAILED)
		total = mapping;
	if (fd >= 0)
		close(fd);
}

static void *
counted(void *memory, size_t bytes)
{
	if (memory && total)
		*total += bytes;
	return memory;
}

void *
malloc(size_t size)
{
	return counted(libc_malloc(size), size);
}

void *
calloc(size_t nmemb, size_t size)
{
	return counted(libc_calloc(nmemb, size), nmemb * size);
}

void *
realloc(void *ptr, size_t size)
{
	return counted(libc_realloc(ptr, size), size);
}
