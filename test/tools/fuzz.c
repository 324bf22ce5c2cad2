/*
 * fuzz.c
 *	  libFuzzer's way into the parser that PARSER names.  Run it as: make fuzz
 */
#include <stdio.h>
#include <stdlib.h>

#include "parsers.h"

extern int LLVMFuzzerTestOneInput(const char *data, size_t size);

static char *dir;

static void
remove_dir(void)
{
	tree_remove(dir, NULL);
}

/* GLib's own way is SIGTRAP, at which libFuzzer does not save the input. */
static void
abort_on_message(const char *domain, GLogLevelFlags level, const char *message,
				 void *arg)
{
	if (!(level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL)))
		return;
	fprintf(stdout, "%s\n", message);
	fflush(stdout);
	abort();
}

int
LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	if (!dir)
	{
		g_log_set_default_handler(abort_on_message, NULL);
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
