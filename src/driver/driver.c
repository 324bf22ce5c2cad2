/*
 * driver.c
 *	  The load driver, for one server or for two in alternating slices.
 *
 * A shared machine's speed drifts within tenths of a second.  With slices of a
 * few milliseconds, both servers see the same drift, and it cancels in their
 * ratio.  Nothing is paused: the idle side just gets no statements.
 *
 * There is a worker thread for each CPU in use, and a client's backend is
 * pinned to its worker's CPU, on both sides alike.  Left to the scheduler,
 * the choice of CPU lasts for seconds and differs by side.  Workers meet at
 * a barrier before each slice, but each times only its own work, so no side is
 * charged for a worker that waits for another or wakes late.
 *
 * The calling thread is the watchdog.  To stop the workers at once, it shuts
 * down their sockets.  With --connect those keep changing, so the workers watch
 * an eventfd instead.
 */
#include "driver/driver.h"

#include <fcntl.h>
#include <float.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include "cluster/pgstat.h"
#include "cluster/server.h"
#include "common/files.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/process.h"
#include "driver/worker.h"

#define WATCHDOG_SECONDS 0.25

/* Slices of one length could fall into step with the kernel's tick. */
#define SLICE_JITTER 0.25

typedef struct Thread
{
	Driver *driver;
	Worker worker;
	int cpu;
	GThread *handle;
	unsigned progress_seen;
	double progress_time;
} Thread;

typedef struct Turn
{
	int side;
	double seconds; /* 0 to stop */
} Turn;

struct Driver
{
	int nsides;
	int nthreads;
	Thread *threads;
	GArray *sockets; /* our own duplicates: libpq closes its own on failure */
	Fd stop;		 /* see Worker */
	ClientProgram *programs[MAX_SIDES];
	ClientOptions options;
	bool pinned;
	double timeout;
	Prng prng;

	/* For the run in progress */
	pthread_barrier_t barrier;
	const Run *run;
	double deadline;
	atomic_bool go_on;
	atomic_bool failed;
	_Atomic(const Worker *) first_failed;
	atomic_int running;
	Fd attention; /* an eventfd: a thread has failed or ended */

	/*
	 * Thread 0 writes one entry before a barrier, while the others may still be
	 * reading the other.
	 */
	Turn turns[2];
};

static bool
pin(pid_t pid, int cpu)
{
	cpu_set_t only;

	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	return sched_setaffinity(pid, sizeof(only), &only) == 0;
}

/* Gives each thread one of the CPUs that we were given, at random. */
static void
make_threads(Driver *driver, int clients)
{
	int cpus[CPU_SETSIZE];
	int order[CPU_SETSIZE];
	int count = 0;
	cpu_set_t allowed;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &allowed))
			cpus[count++] = cpu;
	prng_order(&driver->prng, order, count);

	driver->nthreads = MIN(clients, count);
	driver->threads = g_new0(Thread, driver->nthreads);
	for (int i = 0; i < driver->nthreads; i++)
	{
		Thread *thread = &driver->threads[i];

		thread->driver = driver;
		thread->cpu = cpus[order[i]];
		thread->worker.side = -1;
		thread->worker.stop = driver->stop;
		thread->worker.options = driver->options;
		thread->worker.options.rate = 0; /* each client adds its share */
		thread->worker.go_on = driver->nsides == 1 ? &driver->go_on : NULL;
		for (int side = 0; side < driver->nsides; side++)
		{
			ClientGroup *group = &thread->worker.groups[side];

			group->clients =
				g_ptr_array_new_with_free_func((GDestroyNotify) client_free);
			group->digests = g_array_new(FALSE, FALSE, sizeof(uint64_t));
			group->timeline = driver->nsides == 1 ? timeline_new() : NULL;
		}
	}
}

static bool
add_client(Driver *driver, const Load *load, const Cluster *cluster, int side,
		   int id, GError **error)
{
	Thread *thread = &driver->threads[id % driver->nthreads];
	PGconn *conn = cluster_connect(cluster, error);
	ClientGroup *group = &thread->worker.groups[side];
	Client *client;
	Fd socket;

	if (!conn)
		return false;
	client = client_new(conn, load->program, load->protocol, load->variables,
						id, load->seed);
	client->digesting = id == 0;
	g_ptr_array_add(group->clients, client);
	group->cluster = cluster;
	group->program = driver->programs[side];
	if (side == 0)
		thread->worker.options.rate += load->options.rate / load->clients;
	if (load->options.connect)
	{
		client_replace_connection(client, NULL);
		return true;
	}

	client->backend = server_backend(cluster, conn);
	if (load->lockstep)
		client->lockstep_backend = client->backend;
	driver->pinned = driver->pinned && client->backend > 0 &&
					 pin(client->backend, thread->cpu);
	if ((socket = fcntl(PQsocket(conn), F_DUPFD_CLOEXEC, 0)) < 0)
		return fail_errno(error, "open a socket to", cluster->socket_dir);
	g_array_append_val(driver->sockets, socket);
	return true;
}

Driver *
driver_new(const Load *load, Cluster *const *clusters, int nsides,
		   int *failed_side, GError **error)
{
	g_autoptr(Driver) driver = g_new0(Driver, 1);

	driver->nsides = nsides;
	driver->pinned = load->pin;
	driver->timeout = load->timeout;
	driver->prng = prng_seeded(~load->seed);
	driver->sockets = g_array_new(FALSE, FALSE, sizeof(Fd));
	driver->attention = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	driver->options = load->options;
	driver->stop = load->options.connect ? eventfd(0, EFD_CLOEXEC) : -1;
	make_threads(driver, load->clients);

	for (int side = 0; load->client_program && side < nsides; side++)
		if (!(driver->programs[side] = client_program_new(
				  clusters[side], load->client_program, load->timeout, error)))
			return NULL;

	for (int id = 0; id < load->clients; id++)
		for (int side = 0; side < nsides; side++)
			if (!add_client(driver, load, clusters[side], side, id, error))
			{
				*failed_side = side;
				return NULL;
			}
	return g_steal_pointer(&driver);
}

PGconn *
driver_connection(const Driver *driver)
{
	const Client *first = driver->threads[0].worker.groups[0].clients->pdata[0];

	return first->conn;
}

void
driver_free(Driver *driver)
{
	for (int i = 0; i < driver->nthreads; i++)
	{
		Worker *worker = &driver->threads[i].worker;

		for (int side = 0; side < driver->nsides; side++)
		{
			g_ptr_array_unref(worker->groups[side].clients);
			g_array_unref(worker->groups[side].digests);
			g_clear_pointer(&worker->groups[side].timeline, g_array_unref);
		}
		g_clear_error(&worker->error);
	}
	for (guint i = 0; i < driver->sockets->len; i++)
		close(g_array_index(driver->sockets, Fd, i));
	for (int side = 0; side < driver->nsides; side++)
		g_clear_pointer(&driver->programs[side], client_program_free);
	if (driver->stop >= 0)
		close(driver->stop);
	close(driver->attention);
	g_array_unref(driver->sockets);
	g_free(driver->threads);
	g_free(driver);
}

static double
jittered_slice(Driver *driver)
{
	return driver->run->slice *
		   (1 + SLICE_JITTER * (2 * prng_fraction(&driver->prng) - 1));
}

static Turn
choose_turn(Driver *driver, unsigned number)
{
	const Run *run = driver->run;
	int side = (int) (number % driver->nsides);

	if (driver->failed)
		return (Turn){0};
	if (driver->nsides == 1)
		return (Turn){0, number == 0 ? MAX(run->seconds, DBL_MIN) : 0};
	if (run->next_side)
	{
		side = run->next_side(run->next_side_arg);
		return (Turn){side, side < 0 ? 0 : jittered_slice(driver)};
	}

	/* In a cycle, every side gets one slice of the same length. */
	if (side > 0)
		return (Turn){side, driver->turns[(number - 1) % 2].seconds};
	if (number > 0 && !driver->go_on && clock_seconds() >= driver->deadline)
		return (Turn){0};
	return (Turn){side, jittered_slice(driver)};
}

static void *
run_thread(void *arg)
{
	Thread *thread = arg;
	Driver *driver = thread->driver;

	if (driver->pinned)
		pin(0, thread->cpu);

	for (unsigned number = 0;; number++)
	{
		Turn *turn = &driver->turns[number % 2];

		if (driver->run->next_side)
			pthread_barrier_wait(&driver->barrier);
		if (thread == driver->threads)
			*turn = choose_turn(driver, number);
		pthread_barrier_wait(&driver->barrier);
		if (turn->seconds == 0)
			break;
		if (!driver->failed &&
			!worker_run_slice(&thread->worker, turn->side, turn->seconds,
							  driver->run->transactions))
		{
			const Worker *none = NULL;

			atomic_compare_exchange_strong(&driver->first_failed, &none,
										   &thread->worker);
			driver->failed = true;
			eventfd_write(driver->attention, 1);
		}
	}

	driver->running--;
	eventfd_write(driver->attention, 1);
	return NULL;
}

static bool
check_progress(Driver *driver, int *failed_side, GError **error)
{
	double now = clock_seconds();

	for (Thread *thread = driver->threads;
		 thread < driver->threads + driver->nthreads; thread++)
	{
		int side = thread->worker.side;

		if (side < 0 || thread->worker.progress != thread->progress_seen)
		{
			thread->progress_seen = thread->worker.progress;
			thread->progress_time = now;
		}
		else if (now - thread->progress_time > driver->timeout)
		{
			*failed_side = side;
			return fail(error, "no transaction has ended for %g s",
						driver->timeout) ||
				   error_hint(error,
							  "if the work is only slow, raise --timeout");
		}
	}
	return true;
}

static bool
consult_watcher(Driver *driver, GError **error)
{
	bool go_on = false;

	if (driver->run->watch &&
		!driver->run->watch(driver->run->arg, &go_on, error))
		return false;
	driver->go_on = go_on;
	return true;
}

/* Returns when all threads have ended, or there is a reason to end them. */
static bool
watch(Driver *driver, int *failed_side, GError **error)
{
	while (driver->running > 0 && !driver->failed)
	{
		eventfd_t count;

		if (!interrupt_wait(driver->attention, WATCHDOG_SECONDS, error) ||
			!check_progress(driver, failed_side, error) ||
			!consult_watcher(driver, error))
			return false;
		eventfd_read(driver->attention, &count);
	}
	if (!driver->failed)
		return true;

	*failed_side = driver->first_failed->side;
	g_propagate_error(error, g_error_copy(driver->first_failed->error));
	return false;
}

static bool
check_successes(const Driver *driver, int side, int *failed_side,
				GError **error)
{
	const Client *first =
		driver->threads[0].worker.groups[side].clients->pdata[0];

	for (int i = 0; i < driver->nthreads; i++)
		if (driver->threads[i].worker.groups[side].tally.latencies.count > 0)
			return true;
	*failed_side = side;
	return fail(error, ALL_FAILED) ||
		   error_detail(error, "%s", first->conflict);
}

bool
driver_run(Driver *driver, const Run *run, int *failed_side, GError **error)
{
	bool success;

	driver->run = run;
	if (!consult_watcher(driver, error))
		return false;
	for (int i = 0; i < driver->nthreads; i++)
	{
		uint64_t seed = prng_next(&driver->prng);

		for (int side = 0; side < driver->nsides; side++)
			client_group_reset(&driver->threads[i].worker.groups[side], seed);
	}

	driver->deadline = clock_seconds() + run->seconds * driver->nsides;
	driver->running = driver->nthreads;
	pthread_barrier_init(&driver->barrier, NULL, driver->nthreads);
	for (int i = 0; i < driver->nthreads; i++)
	{
		driver->threads[i].progress_time = clock_seconds();
		driver->threads[i].handle =
			g_thread_new("pgdyno worker", run_thread, &driver->threads[i]);
	}

	if (!(success = watch(driver, failed_side, error)))
	{
		driver->failed = true;
		if (driver->stop >= 0)
			eventfd_write(driver->stop, 1);
		for (guint i = 0; i < driver->sockets->len; i++)
			shutdown(g_array_index(driver->sockets, Fd, i), SHUT_RDWR);
	}
	for (int i = 0; i < driver->nthreads; i++)
		g_thread_join(driver->threads[i].handle);
	pthread_barrier_destroy(&driver->barrier);
	for (int side = 0; success && side < driver->nsides; side++)
		success = check_successes(driver, side, failed_side, error);
	return success;
}

static bool
flush_side_statistics(const Driver *driver, int side, GError **error)
{
	g_autoptr(GPtrArray) conns = g_ptr_array_new();
	bool prompt;

	for (int i = 0; i < driver->nthreads; i++)
	{
		const GPtrArray *clients =
			driver->threads[i].worker.groups[side].clients;

		for (guint j = 0; j < clients->len; j++)
			g_ptr_array_add(conns, ((Client *) clients->pdata[j])->conn);
	}
	return pgstat_is_prompt(conns->pdata[0], &prompt, error) &&
		   pgstat_report(prompt, (PGconn **) conns->pdata, conns->len, error);
}

bool
driver_flush_statistics(Driver *driver, int *failed_side, GError **error)
{
	/* With --connect, each backend has reported as it exited. */
	for (int side = 0; !driver->options.connect && side < driver->nsides;
		 side++)
		if (!flush_side_statistics(driver, side, error))
		{
			*failed_side = side;
			return false;
		}
	return true;
}

static json_t *
digests_of(const Driver *driver, int side)
{
	const GArray *digests = driver->threads[0].worker.groups[side].digests;
	json_t *list = json_array();

	for (guint i = 0; i < digests->len; i++)
		json_append_printf(list, "%08x",
						   (unsigned) g_array_index(digests, uint64_t, i));
	return list;
}

/*
 * The kernel's peak of resident memory includes the shared buffers that a
 * backend has touched.  Its peak of address space does not depend on those,
 * and all that it inherited can be subtracted.
 */
static double
peak_memory(const Driver *driver, int side)
{
	const Cluster *cluster = driver->threads[0].worker.groups[side].cluster;
	double peak = NAN;

	for (int i = 0; i < driver->nthreads; i++)
	{
		const GPtrArray *clients =
			driver->threads[i].worker.groups[side].clients;

		for (guint j = 0; j < clients->len; j++)
			peak = fmax(peak,
						process_counter(((Client *) clients->pdata[j])->backend,
										"status", "\nVmPeak:"));
	}
	return 1024 * (peak - process_counter(server_postmaster(cluster), "status",
										  "\nVmSize:"));
}

void
driver_report(const Driver *driver, int side, json_t *metrics, json_t *details)
{
	g_autofree Tally *tally = g_new0(Tally, 1);
	g_autoptr(GArray) timeline = timeline_new();
	json_t *cpus = json_array();
	double tps = 0;
	double seconds = 0;
	double longest = 0;
	double cpu_seconds = 0;

	for (int i = 0; i < driver->nthreads; i++)
	{
		const ClientGroup *group = &driver->threads[i].worker.groups[side];

		tps += (double) group->tally.latencies.count / group->seconds;
		seconds += group->seconds;
		longest = MAX(longest, group->seconds);
		cpu_seconds += group->cpu_seconds;
		tally_merge(tally, &group->tally);
		if (group->timeline)
			timeline_merge(timeline, group->timeline);
		if (driver->pinned)
			json_array_append_new(cpus, json_integer(driver->threads[i].cpu));
	}
	json_put_number(
		metrics, "tps",
		driver->nsides == 1 ? (double) tally->latencies.count / longest : tps);
	json_put_number(metrics, "seconds",
					driver->nsides == 1 ? longest : seconds / driver->nthreads);
	json_put_number(metrics, "driver_seconds", cpu_seconds);
	json_put_number(metrics, "driver_share", cpu_seconds / seconds);
	tally_report(tally, &driver->options, metrics);
	if (!driver->options.connect && !driver->programs[side])
		json_put_number(metrics, "peak_memory_bytes",
						peak_memory(driver, side));
	json_object_set_new(details, "cpus", cpus);
	json_object_set_new(details, "digests", digests_of(driver, side));
	if (driver->nsides == 1)
		json_object_set_new(details, "timeline",
							timeline_report(timeline, longest));
}
