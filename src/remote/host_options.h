/*
 * host_options.h
 *	  Where a command measures: here, on another machine, or on Slurm's nodes.
 */
#ifndef REMOTE_HOST_OPTIONS_H
#define REMOTE_HOST_OPTIONS_H

#include "measure/runner.h"

typedef struct Venue
{
	/* As the user gave them; each may be NULL */
	char *host;
	char *boot_hook;
	char *boot_timeout_text;
	char *hook_timeout_text;
	char *slurm;
	gboolean detach;
	const char *repo; /* for the boot hook; borrowed */

	/* The same, once venue_check() has read them */
	double boot_timeout;
	double hook_timeout;
	char **hook_words;
	char **sbatch_words;
} Venue;

extern bool venue_check(Venue *venue, GError **error);
extern void venue_clear(Venue *venue);

/* The machine_room() there.  Asking also shows that it can be used at all. */
extern json_t *venue_room(const Venue *venue, GError **error);

/* Not with Slurm */
extern Station *venue_station(const Venue *venue);

/*
 * Carries out a plan, and returns its result as read back from the store.  If
 * the user detaches, that is unfinished.
 */
extern json_t *venue_run(const Venue *venue, const Plan *plan, GError **error);

#endif /* REMOTE_HOST_OPTIONS_H */
