/*
 * ssh_host.h
 *	  The machine that --host names, and how to make it boot a kernel.
 */
#ifndef REMOTE_SSH_HOST_H
#define REMOTE_SSH_HOST_H

/* All the strings are borrowed. */
typedef struct SshHost
{
	const char *name;	 /* as ssh takes it */
	double boot_timeout; /* the seconds for which it may be unreachable */

	const char *const *boot_hook; /* an argument vector, or NULL */
	double hook_timeout;		  /* in seconds */
	const char *repo;			  /* for the hook, or NULL */
} SshHost;

#endif /* REMOTE_SSH_HOST_H */
