/*
 * usage.h
 *	  What the kernel has charged to a server's processes.
 */
#ifndef USAGE_H
#define USAGE_H

#include <sys/types.h>

#include "common/base.h"

typedef struct Usage
{
	double user_seconds;
	double system_seconds;
} Usage;

/* The totals of a postmaster and its children, living and dead. */
extern Usage usage_of_server(pid_t postmaster);

#endif /* USAGE_H */
