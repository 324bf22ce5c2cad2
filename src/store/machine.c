/*
 * machine.c
 *	  What a result records of the machine.
 */
#include "store/machine.h"

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif
#include <math.h>
#include <mntent.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>

#include "common/command.h"
#include "common/home.h"
#include "common/json.h"
#include "common/text.h"
#include "driver/microbench.h"
#include "store/kernel.h"

/* Nodes of one make differ a little in what firmware leaves them. */
#define LIKE_MEMORY 0.05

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

/* The hypervisor's name for itself, or NULL on bare metal */
static char *
hypervisor(void)
{
#if defined(__x86_64__) || defined(__i386__)
	unsigned int words[4];

	__cpuid(1, words[0], words[1], words[2], words[3]);
	if (!(words[2] >> 31))
		return NULL;
	__cpuid(0x40000000, words[0], words[1], words[2], words[3]);
	return g_strndup((const char *) &words[1], 3 * sizeof(*words));
#else
	g_autofree char *vendor = file_peek("/sys/class/dmi/id/sys_vendor");
	g_autofree char *model = file_peek("/proc/device-tree/model");

	return text_capture("(QEMU|KVM|Xen|VMware|Amazon EC2|Google|dummy-virt)",
						vendor ? vendor : model);
#endif
}

/* Only on x86 does an emulator show itself; elsewhere a boot hook must say. */
static void
describe_virtualisation(json_t *machine)
{
	g_autofree char *name = hypervisor();

	json_put_text(machine, "hypervisor",
				  text_matches("^KVMKVM", name)	  ? "KVM"
				  : text_matches("^TCGTCG", name) ? "QEMU TCG"
												  : name);
	json_object_set_new(
		machine, "emulated",
		json_boolean(
			text_matches("^TCGTCG", name) ||
			text_matches("\\bpgdyno\\.emulated\\b",
						 json_text_at(machine, "kernel_command_line"))));
}

/* Less than the machine has, if our cgroup is held to less */
static double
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
		json_put_text(machine, "architecture", system.machine);
	kernel_describe(machine);
	describe_virtualisation(machine);
	describe_file_system(machine, data_dir);
	return machine;
}

void
machine_copy_hardware(json_t *to, const json_t *from)
{
	json_copy_fields(to, from,
					 ARGV("cpu", "cpus", "memory_bytes", "architecture",
						  "hypervisor", "emulated", "file_system"));
}

bool
machines_are_alike(const json_t *a, const json_t *b)
{
	for (const char *const *key =
			 ARGV("cpu", "cpus", "architecture", "hypervisor", "kernel",
				  "preemption", "transparent_huge_pages", "governor",
				  "mitigations", "file_system");
		 *key; key++)
		if (json_object_get(a, *key) != json_object_get(b, *key) &&
			!json_equal(json_object_get(a, *key), json_object_get(b, *key)))
			return false;
	return !(fabs(json_number_at(a, "memory_bytes") /
					  json_number_at(b, "memory_bytes") -
				  1) > LIKE_MEMORY);
}

json_t *
machine_capacity(GError **error)
{
	g_autofree char *scratch = home_dir("tmp", error);
	struct statvfs disk;
	json_t *capacity;

	if (!scratch)
		return NULL;
	if (statvfs(scratch, &disk) != 0)
	{
		fail_errno(error, "find the free space in", scratch);
		return NULL;
	}
	capacity =
		json_pack("{s:i, s:f, s:f, s:{}}", "cpus", cpu_count(), "memory_bytes",
				  machine_memory(), "free_bytes",
				  (double) disk.f_bavail * (double) disk.f_frsize, "lacks");
	for (int i = 0; microbench_names[i]; i++)
		json_put_text(json_object_get(capacity, "lacks"), microbench_names[i],
					  microbench_lacks(i));
	return capacity;
}
