/*
 * fuzz_scripts.c
 *	  libFuzzer's way into the compiler of scripts.  Run it as: make fuzz
 */
#include "exercise.h"

extern int LLVMFuzzerTestOneInput(const char *data, size_t size);

int
LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	g_autofree char *text = g_strndup(data, size);

	exercise(text);
	return 0;
}
