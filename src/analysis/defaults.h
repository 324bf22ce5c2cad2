/*
 * defaults.h
 *	  The settings that differ between two sides although nobody chose them.
 */
#ifndef ANALYSIS_DEFAULTS_H
#define ANALYSIS_DEFAULTS_H

#include "common/base.h"

/*
 * Sentences that list them for a stored cell, and give the options that make
 * them equal.  NULL if there are none.  "name_of_b" is for the text.
 */
extern char *defaults_describe(const json_t *cell, const char *name_of_b);

#endif /* ANALYSIS_DEFAULTS_H */
