/*
 * machine.c
 *	  What a result records of the machine.
 */
#include "samples/machine.h"

#include <mntent.h>
#include <sys/utsname.h>

#include "common/command.h"
#include "common/files.h"
#include "common/json.h"

static void
describe_cpu(json_t *machine)
{
	g_autofree char *info = file_peek("/proc/cpuinfo");
	g_auto(GStrv) model =
		g_regex_split_simple("^(?:model name|cpu)\\s*: (.*)$", info ? info : "",
							 G_REGEX_MULTILINE, 0);

	json_put_text(machine, "cpu", g_strv_length(model) > 1 ? model[1] : NULL);
	json_put_number(machine, "cpus", cpu_count());
}

/* The last mount that covers a path is the one on top. */
static void
describe_file_system(json_t *machine, const char *dir)
{
	FILE *mounts = setmntent("/proc/self/mounts", "r");
	const struct mntent *mount;

	while (mounts && (mount = getmntent(mounts)))
	{
		size_t length = streq(mount->mnt_dir, "/") ? 0 : strlen(mount->mnt_dir);

		if (strncmp(dir, mount->mnt_dir, length) == 0 &&
			(dir[length] == '/' || dir[length] == '\0'))
		{
			json_put_text(machine, "file_system", mount->mnt_type);
			json_put_text(machine, "mount_options", mount->mnt_opts);
		}
	}
	if (mounts)
		endmntent(mounts);
}

double
machine_memory(void)
{
	g_autofree char *limit = file_peek("/sys/fs/cgroup/memory.max");
	double bytes = (double) sysconf(_SC_PHYS_PAGES) * (double) getpagesize();

	return limit && g_ascii_isdigit(*limit)
			   ? MIN(bytes, g_ascii_strtod(limit, NULL))
			   : bytes;
}

json_t *
machine_describe(const char *data_dir)
{
	json_t *machine = json_object();
	struct utsname system;

	describe_cpu(machine);
	json_put_number(machine, "memory_bytes", machine_memory());
	if (uname(&system) == 0)
	{
		json_put_text(machine, "architecture", system.machine);
		json_put_text(machine, "kernel", system.release);
	}
	describe_file_system(machine, data_dir);
	return machine;
}
