/*
 * option_words.h
 *	  Turning parsed options back into the words of a command.
 */
#ifndef CMD_OPTION_WORDS_H
#define CMD_OPTION_WORDS_H

#include "cmd/cmd.h"

/*
 * The options that compare needs to repeat a comparison of a bisect.  A test
 * checks that this has every option that the two share, except for --budget,
 * --json, --margin and --metric.
 */
extern json_t *option_words(const WorkOptions *work,
							const MeasureOptions *measure,
							const BuildOptions *build);

#endif /* CMD_OPTION_WORDS_H */
