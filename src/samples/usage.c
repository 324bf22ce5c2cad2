/*
 * usage.c
 *	  What the kernel has charged to a server's processes.
 */
#include "samples/usage.h"

#include "common/files.h"

/* Fields of /proc/PID/stat, counted from the one after the command's name */
enum
{
	STAT_PPID = 1,
	STAT_UTIME = 11,
	STAT_STIME,
	STAT_CUTIME,
	STAT_CSTIME,
};

static double
seconds_in(char **fields, int own, int children)
{
	return (g_ascii_strtod(fields[own], NULL) +
			g_ascii_strtod(fields[children], NULL)) /
		   (double) sysconf(_SC_CLK_TCK);
}

Usage
usage_of_server(pid_t postmaster)
{
	g_autoptr(GPtrArray) names = dir_list("/proc");
	g_autofree char *pid = g_strdup_printf("%d", postmaster);
	Usage usage = {0};

	for (guint i = 0; i < names->len; i++)
	{
		const char *name = names->pdata[i];
		g_autofree char *path = path_join("/proc", name, "stat");
		g_autofree char *stat = g_ascii_isdigit(*name) ? file_peek(path) : NULL;
		const char *rest = stat ? strrchr(stat, ')') : NULL;
		g_auto(GStrv) fields = g_strsplit(rest ? rest + 2 : "", " ", -1);

		if (g_strv_length(fields) > STAT_CSTIME &&
			(streq(name, pid) || streq(fields[STAT_PPID], pid)))
		{
			usage.user_seconds += seconds_in(fields, STAT_UTIME, STAT_CUTIME);
			usage.system_seconds += seconds_in(fields, STAT_STIME, STAT_CSTIME);
		}
	}
	return usage;
}
