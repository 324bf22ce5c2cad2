/*
 * build.c
 *	  pgdyno build
 */
#include "cmd/cmd.h"

bool
cmd_build(char **argv, GError **error)
{
	g_auto(BuildOptions) options = {.keep = true};
	const Syntax syntax = {.usage = "build SPEC",
						   .summary =
							   "Builds PostgreSQL, or finds it in the cache, "
							   "and prints where it is installed.\n"
							   "SPEC is dyno (PostgreSQL with pgdyno's "
							   "patches), stock (without them),\n"
							   "dyno:MAJOR, stock:MAJOR, git:REV, release:X.Y, "
							   "or a directory that contains\n"
							   "bin/postgres.",
						   .example = "pgdyno build dyno:15 --assert",
						   .min_args = 1,
						   .max_args = 1,
						   .build = &options};
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);
	g_autoptr(Build) build = args ? build_get(args[0], &options, error) : NULL;

	return build && print_text(build->prefix, error) && print_text("\n", error);
}
