/*
 * sides.h
 *	  The SPECs of a command that compares, and the options for one side alone.
 */
#ifndef CMD_SIDES_H
#define CMD_SIDES_H

#include "cmd/cmd.h"

typedef struct SideOptions
{
	char **assignments[MAX_SIDES];
	char **patches[MAX_SIDES];
	char **extensions[MAX_SIDES];
	char **initdb_words[MAX_SIDES];

	/* The same, once sides_build() has read them */
	json_t *settings[MAX_SIDES];
	json_t *initdb_args[MAX_SIDES];
	GPtrArray *contenders; /* the first is A, and each other is a B */
} SideOptions;

extern void side_options_add(GOptionContext *context, SideOptions *options);
extern void side_options_clear(SideOptions *options);

/* With "checks", a B that does not build sets the exit status CHECK_SKIP. */
extern bool sides_build(const Syntax *syntax, char **specs, bool checks,
						GError **error);

/* Adds the cells that compare each B with A. */
extern bool sides_add_cells(const SideOptions *options, const WorkOptions *work,
							Experiment *experiment, GError **error);

#endif /* CMD_SIDES_H */
