/*
 * slurm.c
 *	  Running sbatch, squeue, scancel and scontrol.
 */
#include "remote/slurm.h"

#include "common/command.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "store/machine.h"

/* A node whose memory was not configured has 1 MB. */
#define UNKNOWN_MB 1

/* A controller is shared, and must not be asked often for hours. */
#define SHORTEST_PAUSE 1.0
#define LONGEST_PAUSE 30.0

/* Our options come last, and so win.  sbatch refuses two memory options. */
static GPtrArray *
sbatch_command(const char *const *options)
{
	GPtrArray *args = strlist_new(ARGV("sbatch"));
	bool limits_memory = false;

	for (const char *const *option = options; option && *option; option++)
		limits_memory |= text_matches("^--mem(=|-per|$)", *option);
	strlist_add(args, options);
	strlist_add(args, ARGV("--exclusive", "--nodes=1", "--requeue",
						   limits_memory ? NULL : "--mem=0"));
	return args;
}

static char *
run(const char *const *argv, bool with_stderr, GError **error)
{
	g_auto(GStrv) env = g_get_environ();
	char *output = NULL;

	/* A user's defaults for squeue or scancel would hide our jobs from us. */
	for (int i = (int) g_strv_length(env); i-- > 0;)
	{
		g_autofree char *name =
			text_capture("^((?:SQUEUE|SCANCEL)_\\w+)=", env[i]);

		if (name)
			env = g_environ_unsetenv(env, name);
	}
	if (command_require(argv[0], "slurm-client", error))
		command_run(
			&(Command){.argv = argv, .env = env, .merge_output = with_stderr},
			&output, error);
	return output;
}

json_t *
slurm_capacity(const char *const *options, GError **error)
{
	g_autoptr(GPtrArray) args = sbatch_command(options);
	g_autofree char *forecast = NULL;
	g_autofree char *node = NULL;
	g_autofree char *facts = NULL;
	json_t *capacity;
	int megabytes;

	strlist_add(args, ARGV("--test-only", "--wrap=true"));
	if (!(forecast = run(strlist_vector(args), true, error)) ||
		!(capacity = machine_capacity(error)))
		return NULL;
	if ((node = text_capture(" on nodes (\\S+)", forecast)))
		facts = run(ARGV("scontrol", "--oneliner", "show", "node", node), false,
					NULL);
	json_object_del(capacity, "free_bytes");
	json_put_number(capacity, "cpus",
					text_capture_number(" CPUTot=(\\d+)", facts, cpu_count()));
	if ((megabytes = text_capture_number(" RealMemory=(\\d+)", facts,
										 UNKNOWN_MB)) > UNKNOWN_MB)
		json_put_number(capacity, "memory_bytes", megabytes * 1048576.0);
	return capacity;
}

bool
slurm_submit(const char *name, const char *dir, const char *script,
			 const char *tasks, const char *const *options, GError **error)
{
	g_autoptr(GPtrArray) args = sbatch_command(options);
	g_autofree char *output = NULL;

	strlist_add(args, ARGV("--job-name", name, "--chdir", dir, "--array", tasks,
						   "--output=%a.log", "--open-mode=append", script));
	output = run(strlist_vector(args), false, error);
	return output != NULL;
}

bool
slurm_has_ended(const char *state)
{
	return !state ||
		   text_matches("^(BOOT_FAIL|CANCELLED|COMPLETED|DEADLINE|FAILED|NODE_"
						"FAIL|OUT_OF_MEMORY|PREEMPTED|TIMEOUT)$",
						state);
}

json_t *
slurm_read_states(const char *output)
{
	g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
	json_t *states = json_object();

	for (char **line = lines; *line; line++)
	{
		g_auto(GStrv) fields = g_strsplit(*line, " ", 2);

		if (g_strv_length(fields) == 2 &&
			slurm_has_ended(json_text_at(states, fields[0])))
			json_put_text(states, fields[0], fields[1]);
	}
	return states;
}

json_t *
slurm_states(const char *name, GError **error)
{
	g_autofree char *output =
		run(ARGV("squeue", "--noheader", "--all", "--array", "--states=all",
				 "--sort=i", "--format=%K %T", "--name", name),
			false, error);

	return output ? slurm_read_states(output) : NULL;
}

bool
slurm_pause(double waited, GError **error)
{
	return interrupt_wait(-1, CLAMP(waited / 20, SHORTEST_PAUSE, LONGEST_PAUSE),
						  error);
}

bool
slurm_cancel(const char *name, GError **error)
{
	g_autofree char *output =
		run(ARGV("scancel", "--name", name), false, error);

	return output != NULL;
}

int
slurm_task(void)
{
	return text_capture_number("^(\\d{1,6})$", g_getenv("SLURM_ARRAY_TASK_ID"),
							   -1);
}

json_t *
slurm_describe_job(void)
{
	json_t *job = json_object();

	json_put_text(job, "id", g_getenv("SLURM_JOB_ID"));
	json_put_text(job, "node", g_getenv("SLURMD_NODENAME"));
	json_put_number(
		job, "restarts",
		text_capture_number("(\\d+)", g_getenv("SLURM_RESTART_COUNT"), 0));
	return job;
}
