/*
 * doctor.c
 *	  Checks for what would stop pgdyno on this machine, or add noise.
 */
#include "admin/doctor.h"

#include <stdint.h>
#include <sys/resource.h>

#include "collect/perf.h"
#include "common/command.h"
#include "common/json.h"
#include "common/sandbox.h"
#include "common/scratch.h"
#include "common/text.h"
#include "store/machine.h"
#include "store/store.h"

#define GIGABYTE (1024.0 * 1024 * 1024)

/* For one build and a small workload; for a bisect's builds and a replay */
#define LEAST_DISK (2 * GIGABYTE)
#define AMPLE_DISK (10 * GIGABYTE)

/* Enough for two sides of 1,000 clients */
#define AMPLE_FILES 4096
#define AMPLE_PROCESSES 2200

static const struct
{
	const char *program;
	const char *package;
	const char *use; /* NULL if no build can do without it */
} tools[] = {
	{"cc", "gcc", NULL},
	{"make", "make", NULL},
	{"flex", "flex", NULL},
	{"bison", "bison", NULL},
	{"perl", "perl", NULL},
	{"git", "git", NULL},
	{"curl", "curl", "fetching the source outside Debian"},
	{"ccache", "ccache", "fast rebuilds"},
	{"patch", "patch", "applying patches with fuzz"},
	{"gnuplot", "gnuplot-nox", "charts"},
	{"valgrind", "valgrind", "counting instructions by function"},
	{"fio", "fio", "the storage benchmarks of replays"},
	{"ssh", "openssh-client", "--host"},
};

G_GNUC_PRINTF(4, 5)
static void
add_check(json_t *checks, const char *name, const char *status,
		  const char *format, ...)
{
	json_t *check = json_pack("{s:s, s:s}", "name", name, "status", status);
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	json_put_text(check, "text", text);
	json_array_append_new(checks, check);
}

static void
add_failure(json_t *checks, const char *name, const char *status,
			const GError *error)
{
	const ErrorFields *fields = error_fields(error);
	g_autoptr(GString) text = g_string_new(error ? error->message : NULL);

	for (guint i = 0; i < fields->details->len; i++)
		g_string_append_printf(text, ": %s",
							   (char *) fields->details->pdata[i]);
	for (guint i = 0; i < fields->hints->len; i++)
		g_string_append_printf(text, "; %s", (char *) fields->hints->pdata[i]);
	add_check(checks, name, status, "%s", text->str);
}

static void
check_tools(json_t *checks)
{
	size_t before = json_array_size(checks);

	for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
		if (!command_exists(tools[i].program))
			add_check(checks, "tools", tools[i].use ? "warning" : "problem",
					  "%s is needed for %s, and is not on PATH; on Debian, "
					  "install the package %s",
					  tools[i].program,
					  tools[i].use ? tools[i].use : "every build",
					  tools[i].package);
	if (json_array_size(checks) == before)
		add_check(checks, "tools", "ok",
				  "all the build tools and helper programs are on PATH");
}

static void
check_disk(json_t *checks, const json_t *machine, const char *home)
{
	g_autoptr(json_t) capacity = machine_capacity(NULL);
	double bytes = json_number_at(capacity, "free_bytes");
	g_autofree char *amount = text_bytes(bytes);
	const char *kind = json_text_at(machine, "file_system");

	if (bytes < AMPLE_DISK)
		add_check(checks, "disk", bytes < LEAST_DISK ? "problem" : "warning",
				  "%s has only %s free; run pgdyno gc, or set PGDYNO_HOME to a "
				  "larger disk",
				  home, amount);
	else if (text_matches("^(tmpfs|nfs|cifs|smb|lustre|gpfs|ceph|9p|fuse)",
						  kind))
		add_check(checks, "disk", "warning",
				  "%s is on a %s file system, whose write times are not those "
				  "of a local disk",
				  home, kind);
	else
		add_check(checks, "disk", "ok", "%s is free in %s, on %s", amount, home,
				  kind);
}

static void
check_limits(json_t *checks)
{
	struct rlimit files;
	struct rlimit processes;

	getrlimit(RLIMIT_NOFILE, &files);
	getrlimit(RLIMIT_NPROC, &processes);
	if (files.rlim_max < AMPLE_FILES)
		add_check(checks, "limits", "warning",
				  "the limit of %ju open files is too low for 1,000 clients; "
				  "raise ulimit -Hn",
				  (uintmax_t) files.rlim_max);
	if (processes.rlim_cur < AMPLE_PROCESSES)
		add_check(checks, "limits", "warning",
				  "the limit of %ju processes is too low for 1,000 clients; "
				  "raise ulimit -u",
				  (uintmax_t) processes.rlim_cur);
	if (files.rlim_max >= AMPLE_FILES && processes.rlim_cur >= AMPLE_PROCESSES)
		add_check(checks, "limits", "ok",
				  "the limits on open files and processes allow 1,000 clients");
}

/* We try perf, as a container may forbid what the kernel's setting allows. */
static void
check_perf(json_t *checks)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(Profiler) profiler = profiler_start(getpid(), 99, &error);
	g_autofree char *setting =
		file_peek("/proc/sys/kernel/perf_event_paranoid");

	if (!profiler)
		add_failure(checks, "perf", "warning", error);
	else
		add_check(checks, "perf", "ok", "perf can record profiles%s",
				  geteuid() != 0 &&
						  text_capture_number("(-?\\d+)", setting, 2) > 1
					  ? " of user code; to profile the kernel too, set "
						"kernel.perf_event_paranoid to 1"
					  : "");
}

static void
check_processor(json_t *checks, const json_t *machine)
{
	const char *governor = json_text_at(machine, "governor");
	const char *clock = json_text_at(machine, "clock_source");

	if (!governor || streq(governor, "performance"))
		add_check(checks, "governor", "ok", "%s",
				  governor ? "the CPU frequency governor is \"performance\""
						   : "this kernel does not control the CPU frequency");
	else
		add_check(checks, "governor", "warning",
				  "the governor \"%s\" lets the CPU frequency vary, which adds "
				  "noise; try: cpupower frequency-set -g performance",
				  governor);
	if (text_matches("^(hpet|acpi_pm|jiffies|refined-jiffies|pit)$", clock))
		add_check(checks, "clock", "warning",
				  "the clock source %s is slow or coarse, which distorts "
				  "latencies and lock waits",
				  clock);
	else
		add_check(checks, "clock", "ok", "the clock source is %s",
				  clock ? clock : "unknown");
	if (json_is_true(json_object_get(machine, "emulated")))
		add_check(
			checks, "machine", "warning",
			"the CPU is emulated in software, so measured times mean nothing");
}

static void
check_sandbox(json_t *checks)
{
	g_autofree char *how = sandbox_describe();

	if (sandbox_kind() == SANDBOX_BUBBLEWRAP)
		add_check(checks, "sandbox", "ok",
				  "validate builds and runs patches %s", how);
	else
		add_check(checks, "sandbox", "warning",
				  "validate would run a patch %s. To get a full sandbox: %s",
				  how, sandbox_remedy());
}

json_t *
doctor_run(void)
{
	json_t *checks = json_array();
	g_autoptr(GError) error = NULL;
	g_autoptr(Scratch) scratch = scratch_new(&error);
	g_autoptr(Store) store = scratch ? store_open(&error) : NULL;
	g_autoptr(Account) account =
		store ? account_new(ARGV(scratch->dir), &error) : NULL;
	g_autofree char *home = home_peek(".");
	g_autoptr(json_t) machine = machine_describe(home ? home : "/");

	check_tools(checks);
	if (!account)
		add_failure(checks, "home", "problem", error);
	else
	{
		check_disk(checks, machine, home);
		check_perf(checks);
	}
	check_limits(checks);
	check_processor(checks, machine);
	check_sandbox(checks);
	return checks;
}
