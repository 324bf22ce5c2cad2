/*
 * agent.c
 *	  pgdyno agent, which another pgdyno runs through ssh or Slurm
 */
#include "remote/agent.h"
#include "cmd/cmd.h"
#include "remote/build_transfer.h"
#include "remote/slurm_commands.h"
#include "remote/slurm_job.h"

bool
cmd_agent(char **argv, GError **error)
{
	g_autofree char *stamp = NULL;
	g_autofree char *dir = NULL;
	g_autofree char *commands = NULL;
	const GOptionEntry options[] = {
		OPTION("receive", FILENAME, &stamp, "STAMP",
			   "Unpack a build from standard input"),
		OPTION("job", FILENAME, &dir, "DIR",
			   "Measure one cell of the Slurm job array in DIR"),
		OPTION("commands", FILENAME, &commands, "DIR",
			   "Run one command of the Slurm job array in DIR"),
		{0}};
	const Syntax syntax = {
		.usage = "agent",
		.summary =
			"Takes measurements for a pgdyno on another machine. --host and "
			"--slurm start\nthis command; you do not need to run it yourself.",
		.example = "pgdyno agent",
		.own_options = options};
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);

	if (!args)
		return false;
	return stamp	  ? build_transfer_receive(stamp, error)
		   : commands ? slurm_commands_run_job(commands, error)
		   : dir	  ? slurm_job_run(dir, error)
					  : agent_serve(error);
}
