/*
 * kernel.c
 *	  What a result records of the running kernel.
 */
#include "store/kernel.h"

#include "common/files.h"
#include "common/json.h"
#include "common/text.h"

#define CPU_DIR "/sys/devices/system/cpu"

/* The first group of a pattern in one of the kernel's files, or NULL */
static char *
read_fact(const char *path, const char *pattern)
{
	g_autofree char *text = file_peek(path);

	return text_capture(pattern, text);
}

static void
put_line(json_t *facts, const char *key, const char *path)
{
	g_autofree char *line = read_fact(path, "(.+)");

	json_put_text(facts, key, line);
}

static void
describe_build(json_t *facts)
{
	put_line(facts, "kernel", "/proc/sys/kernel/osrelease");
	put_line(facts, "kernel_version", "/proc/sys/kernel/version");
	put_line(facts, "kernel_command_line", "/proc/cmdline");
}

json_t *
kernel_identity(void)
{
	json_t *identity = json_object();

	put_line(identity, "boot_id", "/proc/sys/kernel/random/boot_id");
	describe_build(identity);
	return identity;
}

/*
 * A dynamic kernel shows its model only to root.  Failing that, it is the one
 * that was asked for at boot, or else the one that it was configured with.
 */
static char *
preemption_model(const json_t *machine)
{
	const char *version = json_text_at(machine, "kernel_version");
	bool dynamic = text_matches("\\bPREEMPT_DYNAMIC\\b", version);
	g_autofree char *config =
		g_strconcat("/boot/config-", json_text_at(machine, "kernel"), NULL);
	g_autofree char *built =
		read_fact(config, "(?m)^CONFIG_PREEMPT(_NONE|_VOLUNTARY|_LAZY|)=y");
	char *model = read_fact("/sys/kernel/debug/sched/preempt", "\\((\\w+)\\)");

	if (!model && dynamic)
		model = text_capture(".*\\bpreempt=(\\w+)",
							 json_text_at(machine, "kernel_command_line"));
	if (model)
		return model;
	if (text_matches("\\bPREEMPT_RT\\b", version))
		return g_strdup("rt");
	if (built && *built)
		return g_ascii_strdown(built + 1, -1);
	return g_strdup(built || text_matches("\\bPREEMPT\\b", version) ? "full"
					: dynamic										? "dynamic"
							  : "none or voluntary");
}

static void
describe_huge_pages(json_t *machine)
{
	g_autofree char *memory = file_peek("/proc/meminfo");
	g_autofree char *transparent = read_fact(
		"/sys/kernel/mm/transparent_hugepage/enabled", "\\[(\\w+)\\]");

	json_put_number(machine, "huge_pages",
					text_capture_number("HugePages_Total: *(\\d+)", memory, 0));
	json_put_number(
		machine, "huge_page_bytes",
		1024.0 * text_capture_number("Hugepagesize: *(\\d+)", memory, 0));
	json_put_text(machine, "transparent_huge_pages", transparent);
}

static json_t *
mitigations(void)
{
	g_autoptr(GPtrArray) names = dir_list(CPU_DIR "/vulnerabilities");
	json_t *states = json_object();

	for (guint i = 0; i < names->len; i++)
	{
		g_autofree char *path =
			path_join(CPU_DIR "/vulnerabilities", names->pdata[i]);
		g_autofree char *state = read_fact(path, "(.+)");

		if (!streq(state, "Not affected"))
			json_put_text(states, names->pdata[i], state);
	}
	return states;
}

void
kernel_describe(json_t *machine)
{
	g_autofree char *preemption = NULL;

	describe_build(machine);
	preemption = preemption_model(machine);
	json_put_text(machine, "preemption", preemption);
	describe_huge_pages(machine);
	put_line(machine, "governor", CPU_DIR "/cpu0/cpufreq/scaling_governor");
	put_line(
		machine, "clock_source",
		"/sys/devices/system/clocksource/clocksource0/current_clocksource");
	json_object_set_new(machine, "mitigations", mitigations());
}
