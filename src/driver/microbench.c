/*
 * microbench.c
 *	  Benchmarks of the machine itself, with no server.
 *
 * A curve that flattens here too is the kernel's or the hardware's doing,
 * and not PostgreSQL's.
 */
#include "driver/microbench.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>

#include "common/command.h"
#include "common/files.h"
#include "common/interrupt.h"
#include "common/json.h"

#define MEGABYTE ((size_t) 1 << 20)

/* Shared out among the CPUs; more than a processor's caches hold */
#define MEMORY_MB 1024
#define STORAGE_MB 1024

#define LONGEST_SECONDS 10.0

const char *const microbench_names[] = {
	"none", "lseek", "memory", "storage-read", "storage-write", NULL};

typedef struct ThreadGroup
{
	atomic_int waiting;
	pthread_barrier_t ready;
	atomic_bool stop;
	size_t blocks; /* of a megabyte, in each half of a region */
} ThreadGroup;

/*
 * Memory for one CPU.  Threads beyond the CPUs share a region, since a smaller
 * one each would stay in the cache for a whole scheduler time slice.
 */
typedef struct Region
{
	char *memory;
	atomic_size_t next;
} Region;

typedef struct BenchThread
{
	ThreadGroup *group;
	Region *region;
	bool owns_region;
	Fd file;
	GThread *handle;
	guint64 operations;
} BenchThread;

static void
await_start(ThreadGroup *group)
{
	group->waiting++;
	pthread_barrier_wait(&group->ready);
}

/* Each has its own descriptor of the one file, as each backend has. */
static void *
seek(void *arg)
{
	BenchThread *thread = arg;
	guint64 count = 0;

	await_start(thread->group);
	while (!thread->group->stop)
		count += lseek(thread->file, 0, SEEK_END) >= 0;
	thread->operations = count;
	return NULL;
}

/* The owner touches its region first, which puts it on the owner's node. */
static void *
copy(void *arg)
{
	BenchThread *thread = arg;
	Region *region = thread->region;
	size_t half = thread->group->blocks * MEGABYTE;
	guint64 count = 0;

	if (thread->owns_region)
		region->memory = memset(g_malloc(2 * half), 1, 2 * half);
	await_start(thread->group);
	for (; !thread->group->stop; count++)
	{
		char *block = region->memory + region->next++ * MEGABYTE % half;

		memcpy(block + half, block, MEGABYTE);
	}
	thread->operations = count;
	return NULL;
}

static bool
run_threads(Microbench microbench, int workers, double seconds,
			const char *path, json_t *metrics, GError **error)
{
	int nregions = MIN(workers, cpu_count());
	ThreadGroup group = {.blocks = MAX(MEMORY_MB / 2 / nregions, 1)};
	g_autofree Region *regions = g_new0(Region, nregions);
	g_autofree BenchThread *threads = g_new0(BenchThread, workers);
	double operations = 0;
	double start;
	bool success;

	if (!file_write(path, "pgdyno", 0600, error))
		return false;
	pthread_barrier_init(&group.ready, NULL, workers + 1);
	for (int i = 0; i < workers; i++)
	{
		threads[i] = (BenchThread){.group = &group,
								   .region = &regions[i % nregions],
								   .owns_region = i < nregions,
								   .file = open(path, O_RDONLY | O_CLOEXEC)};
		threads[i].handle = g_thread_new(
			"pgdyno microbench", microbench == MICROBENCH_LSEEK ? seek : copy,
			&threads[i]);
	}

	/* The clock starts first: we may be the last to leave the barrier. */
	while (group.waiting < workers)
		g_usleep(1000);
	start = clock_seconds();
	pthread_barrier_wait(&group.ready);
	success = interrupt_wait(-1, seconds, error);
	group.stop = true;
	seconds = clock_seconds() - start;

	for (int i = 0; i < workers; i++)
	{
		g_thread_join(threads[i].handle);
		operations += (double) threads[i].operations;
		success = success && (threads[i].file >= 0 ||
							  fail(error, "could not open \"%s\" %d times",
								   path, workers));
		close(threads[i].file);
	}
	for (int i = 0; i < nregions; i++)
		g_free(regions[i].memory);
	pthread_barrier_destroy(&group.ready);

	json_put_number(metrics, "tps", operations / seconds);
	json_put_number(metrics, "seconds", seconds);
	if (microbench == MICROBENCH_MEMORY)
		json_put_number(metrics, "mb_per_second", operations / seconds);
	return success;
}

/* Large direct transfers, several at a time: the best that storage can do. */
static bool
run_fio(const char *direction, int workers, double seconds, const char *dir,
		json_t *metrics, GError **error)
{
	g_autoptr(GPtrArray) args = strlist_new(ARGV(
		"fio", "--name=storage", "--filename=storage", "--direct=1", "--bs=1M",
		"--ioengine=libaio", "--iodepth=8", "--time_based", "--end_fsync=1",
		"--thread", "--group_reporting", "--output-format=json"));
	g_autofree char *output = NULL;
	g_autoptr(json_t) report = NULL;
	const json_t *figures;

	strlist_printf(args, "--rw=%s", direction);
	strlist_printf(args, "--numjobs=%d", workers);
	strlist_printf(args, "--size=%dM", MAX(STORAGE_MB / workers, 1));
	strlist_printf(args, "--offset_increment=%dM",
				   MAX(STORAGE_MB / workers, 1));
	strlist_printf(args, "--runtime=%.0fms", MAX(1000 * seconds, 1));

	/*
	 * It would read a colon in a path as a list, so it runs in the directory.
	 */
	if (!command_run(&(Command){.argv = strlist_vector(args), .dir = dir},
					 &output, error))
		return false;
	if (strchr(output, '{'))
		report = json_loads(strchr(output, '{'), JSON_DISABLE_EOF_CHECK, NULL);
	figures = json_object_get(
		json_array_get(json_object_get(report, "jobs"), 0), direction);
	if (!(json_number_at(figures, "bw_bytes") > 0))
		return fail(error, "fio reported no rate") ||
			   error_detail(error, "%.500s", output);

	json_put_number(metrics, "tps", json_number_at(figures, "iops"));
	json_put_number(metrics, "seconds",
					json_number_at(figures, "runtime") / 1000);
	json_put_number(metrics, "mb_per_second",
					json_number_at(figures, "bw_bytes") / MEGABYTE);
	return true;
}

double
microbench_seconds(double round)
{
	return round > 0 ? MIN(round, LONGEST_SECONDS) : 1;
}

const char *
microbench_lacks(Microbench microbench)
{
	return microbench >= MICROBENCH_STORAGE_READ && !command_exists("fio")
			   ? "fio"
			   : NULL;
}

bool
microbench_run(Microbench microbench, int workers, double seconds,
			   const char *dir, json_t *metrics, GError **error)
{
	g_autofree char *path = path_join(dir, "microbench");

	if (microbench < MICROBENCH_STORAGE_READ)
		return run_threads(microbench, workers, seconds, path, metrics, error);
	return run_fio(microbench == MICROBENCH_STORAGE_READ ? "read" : "write",
				   workers, seconds, dir, metrics, error);
}
