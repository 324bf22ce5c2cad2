/*
 * fuzz.c
 *	  libFuzzer's way into the parser that PARSER names.  Run it as: make fuzz
 */
#include <stdlib.h>

#include "parsers.h"

extern int LLVMFuzzerTestOneInput(const char *data, size_t size);

static char *dir;

static void
remove_dir(void)
{
	tree_remove(dir, NULL);
}

int
LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	if (!dir)
	{
		g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
		dir = g_dir_make_tmp("pgdyno-fuzz-XXXXXX", NULL);
		g_setenv("PATH", dir, TRUE);
		atexit(remove_dir);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(parsers); i++)
		if (streq(parsers[i].name, g_getenv("PARSER")))
		{
			parser_try(&parsers[i], dir, data, size);
			return 0;
		}
	g_error("PARSER names no parser");
}
