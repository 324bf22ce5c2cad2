/*
 * tree.c
 *	  pgdyno tree
 */
#include "cmd/cmd.h"
#include "common/console.h"
#include "source/patch_queue.h"

bool
cmd_tree(char **argv, GError **error)
{
	g_auto(FetchOptions) fetch = {0};
	g_autofree char *major = NULL;
	const GOptionEntry options[] = {
		OPTION("major", FILENAME, &major, "N", "PostgreSQL's major version"),
		{0}};
	const Syntax syntax = {
		.usage = "tree DIR",
		.summary = "Creates a git repository of PostgreSQL's source with "
				   "pgdyno's changes. It has\n"
				   "a commit for the upstream release, one for each of "
				   "pgdyno's patches, and one\n"
				   "for pgdyno's modules in contrib/.",
		.example = "pgdyno tree ~/src/postgres-dyno --major 15",
		.min_args = 1,
		.max_args = 1,
		.own_options = options,
		.fetch = &fetch};
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);
	g_autoptr(Pin) pin = args ? pin_load(major, error) : NULL;

	if (!pin || !patch_queue_make_repository(pin, &fetch, args[0], error))
		return false;
	console_note("\"%s\" is ready for ./configure && make world-bin", args[0]);
	return true;
}
