/*
 * process.c
 *	  Other processes, as /proc shows them.
 */
#include "common/process.h"

#include <math.h>
#include <time.h>

#include <sys/fsuid.h>

#include "common/files.h"

/* Fields of /proc/PID/stat, counted from the one after the command's name */
enum
{
	STAT_STATE,
	STAT_PPID,
	STAT_PGRP,
	STAT_UTIME = 11,
	STAT_STIME,
	STAT_CUTIME,
	STAT_CSTIME,
	STAT_STARTTIME = 19,
};

typedef struct Family
{
	pid_t parent;
	GArray *pids;
} Family;

static pid_t
pid_of(const char *digits)
{
	return (pid_t) g_ascii_strtoll(digits, NULL, 10);
}

static char *
path_of(pid_t pid, const char *name)
{
	return g_strdup_printf("/proc/%d/%s", pid, name);
}

bool
process_any(ProcessTest test, void *arg)
{
	g_autoptr(GPtrArray) names = dir_list("/proc");
	bool any = false;

	for (guint i = 0; i < names->len; i++)
		any |=
			pid_of(names->pdata[i]) > 0 && test(pid_of(names->pdata[i]), arg);
	return any;
}

static bool
note_member(pid_t pid, void *arg)
{
	Family *family = arg;
	ProcessStat stat;
	bool belongs = process_stat(pid, &stat) &&
				   (pid == family->parent || stat.parent == family->parent);

	if (belongs)
		g_array_append_val(family->pids, pid);
	return belongs;
}

GArray *
process_family(pid_t parent)
{
	Family family = {parent, g_array_new(FALSE, FALSE, sizeof(pid_t))};

	/* The first process of all has 0 for its parent. */
	if (parent > 0)
		process_any(note_member, &family);
	return family.pids;
}

char *
process_file(pid_t pid, const char *name)
{
	g_autofree char *path = path_of(pid, name);

	return file_peek(path);
}

double
process_cpu_seconds(pid_t pid)
{
	struct timespec used = {0};
	clockid_t clock;

	if (clock_getcpuclockid(pid, &clock) == 0)
		clock_gettime(clock, &used);
	return (double) used.tv_sec + (double) used.tv_nsec / 1e9;
}

double
process_tick_seconds(const char *ticks)
{
	return g_ascii_strtod(ticks, NULL) / (double) sysconf(_SC_CLK_TCK);
}

/* The command's name is in brackets, and may hold brackets and spaces. */
bool
process_read_stat(const char *text, ProcessStat *stat)
{
	const char *rest = text ? g_strrstr(text, ") ") : NULL;
	g_auto(GStrv) fields = g_strsplit(rest ? rest + 2 : "", " ", -1);
	struct timespec uptime;

	if (g_strv_length(fields) <= STAT_STARTTIME)
		return false;
	clock_gettime(CLOCK_BOOTTIME, &uptime);
	*stat = (ProcessStat){
		.is_zombie = streq(fields[STAT_STATE], "Z"),
		.is_sleeping = streq(fields[STAT_STATE], "S"),
		.parent = pid_of(fields[STAT_PPID]),
		.group = pid_of(fields[STAT_PGRP]),
		.age = (double) uptime.tv_sec + (double) uptime.tv_nsec / 1e9 -
			   process_tick_seconds(fields[STAT_STARTTIME]),
		.user = process_tick_seconds(fields[STAT_UTIME]),
		.system = process_tick_seconds(fields[STAT_STIME]),
		.reaped_user = process_tick_seconds(fields[STAT_CUTIME]),
		.reaped_system = process_tick_seconds(fields[STAT_CSTIME])};
	return true;
}

bool
process_stat(pid_t pid, ProcessStat *stat)
{
	g_autofree char *text = process_file(pid, "stat");

	return process_read_stat(text, stat);
}

double
process_counter(pid_t pid, const char *file, const char *label)
{
	g_autofree char *text = process_file(pid, file);
	const char *line = text ? strstr(text, label) : NULL;

	return line ? g_ascii_strtod(line + strlen(label), NULL) : NAN;
}

bool
process_is_sleeping(pid_t pid)
{
	ProcessStat stat;

	return !process_stat(pid, &stat) || stat.is_sleeping;
}

char **
process_arguments(pid_t pid)
{
	g_autofree char *path = path_of(pid, "cmdline");
	g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
	g_autofree char *text = NULL;
	gsize length = 0;

	g_file_get_contents(path, &text, &length, NULL);
	for (gsize at = 0; at < length; at += strlen(text + at) + 1)
		g_strv_builder_add(arguments, text + at);
	return g_strv_builder_end(arguments);
}

/* In a container, root often lacks CAP_SYS_PTRACE.  The owner needs none. */
static char *
read_link_as_owner(const char *path)
{
	struct stat link;
	char *target;

	if (lstat(path, &link) != 0)
		return NULL;
	setfsgid(link.st_gid);
	setfsuid(link.st_uid);
	target = g_file_read_link(path, NULL);
	setfsuid(geteuid());
	setfsgid(getegid());
	return target;
}

bool
process_works_in(pid_t pid, const char *dir)
{
	g_autofree char *path = path_of(pid, "cwd");
	g_autoptr(GError) problem = NULL;
	g_autofree char *cwd = g_file_read_link(path, &problem);

	if (g_error_matches(problem, G_FILE_ERROR, G_FILE_ERROR_ACCES) &&
		geteuid() == 0)
		cwd = read_link_as_owner(path);
	return streq(cwd, dir);
}

pid_t
process_inner_pid(pid_t pid)
{
	g_autofree char *status = process_file(pid, "status");
	char *line = status ? strstr(status, "\nNSpid:\t") : NULL;

	if (!line)
		return 0;
	*strchrnul(line + 1, '\n') = '\0';
	return pid_of(strrchr(line, '\t'));
}
