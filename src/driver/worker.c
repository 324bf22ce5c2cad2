/*
 * worker.c
 *	  One thread's share of the clients, and what it measures of a slice.
 *
 * --rate, --latency-limit and --max-tries follow pgbench.  The transactions of
 * a thread arrive as a Poisson process, and each goes to the next free client.
 * Its latency counts from its arrival, over all its tries.
 */
#include "driver/worker.h"

#include <fcntl.h>
#include <math.h>
#include <time.h>

#include "common/interrupt.h"
#include "common/process.h"

#define DIGESTS 20

#define LONGEST_SLEEP 3600.0
#define LOCKSTEP_POLL_NS 50000
#define BACKEND_EXIT_MS 1000

/* Where one client has got to in a slice */
typedef struct Progress
{
	double due; /* when its transaction was to start */
	double lag;
	int retries;
	bool has_started;
	int left;	/* how many more transactions it must run */
	Fd closing; /* the socket of its last connection, or -1 */
} Progress;

typedef struct Slice
{
	Worker *worker;
	ClientGroup *group;
	double start;
	double deadline;
	double now;		/* when a transaction last ended */
	double arrival; /* of the latest transaction, under --rate */
	int busy;
	Progress *progress; /* of each client */
} Slice;

void
client_group_reset(ClientGroup *group, uint64_t seed)
{
	group->seconds = group->cpu_seconds = 0;
	group->arrivals = prng_seeded(seed);
	memset(&group->tally, 0, sizeof(Tally));
	if (group->timeline)
		g_array_set_size(group->timeline, 0);
}

static double
thread_cpu_seconds(void)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return (double) used.tv_sec + (double) used.tv_nsec / 1e9;
}

static void
count_transaction(const Slice *slice, Client *client, const Progress *progress)
{
	ClientGroup *group = slice->group;
	double latency = slice->now - progress->due;

	tally_add_retries(&group->tally, progress->retries);
	if (client->conflict)
	{
		group->tally.failed++;
		return;
	}
	tally_add_success(&group->tally, &slice->worker->options, latency,
					  progress->lag);
	group->tally.planning_ms += client->planning_ms;
	if (group->timeline)
		timeline_add(group->timeline, slice->now - slice->start, latency);
	if (client->digesting)
		client->digesting =
			g_array_append_val(group->digests, client->digest)->len < DIGESTS;
}

static bool
connect_client(const Slice *slice, Client *client)
{
	double start = clock_seconds();

	client_replace_connection(
		client, cluster_connect(slice->group->cluster, &slice->worker->error));
	slice->group->tally.connections++;
	slice->group->tally.connect_seconds += clock_seconds() - start;
	return client->conn != NULL;
}

/* The backend's end of the socket stays open until it has exited. */
static void
disconnect_client(Client *client, Progress *progress)
{
	if (progress->closing >= 0)
		close(progress->closing);
	progress->closing = fcntl(PQsocket(client->conn), F_DUPFD_CLOEXEC, 0);
	client_replace_connection(client, NULL);
}

static ClientState
start_transaction(const Slice *slice, Client *client, Progress *progress)
{
	Worker *worker = slice->worker;

	progress->has_started = true;
	progress->retries = 0;
	if (worker->options.rate > 0)
		progress->lag = clock_seconds() - progress->due;
	if (slice->group->program)
		return client_program_run(slice->group->program, &worker->error)
				   ? CLIENT_IDLE
				   : CLIENT_FAILED;
	if (worker->options.connect && !connect_client(slice, client))
		return CLIENT_FAILED;
	return client_begin(client, &worker->error);
}

static bool
is_over_limit(const Slice *slice, double due)
{
	double limit = slice->worker->options.latency_limit;

	return limit > 0 && slice->now - due > limit;
}

/* A transaction that is too late before it has started is skipped. */
static double
next_arrival(Slice *slice)
{
	for (;;)
	{
		slice->arrival -= log1p(-prng_fraction(&slice->group->arrivals)) /
						  slice->worker->options.rate;
		if (!is_over_limit(slice, slice->arrival))
			return slice->arrival;
		slice->group->tally.skipped++;
	}
}

/* Sets when a client's next transaction is due, unless it has done enough. */
static bool
schedule_transaction(Slice *slice, Progress *progress)
{
	const Worker *worker = slice->worker;

	progress->has_started = false;
	progress->due = worker->options.rate > 0 ? next_arrival(slice) : slice->now;
	return MAX(progress->due, slice->now) < slice->deadline ||
		   progress->left > 0 || (worker->go_on && *worker->go_on);
}

static void
end_transaction(const Slice *slice, Client *client, Progress *progress)
{
	count_transaction(slice, client, progress);
	if (slice->worker->options.connect)
		disconnect_client(client, progress);
	progress->left -= progress->left > 0;
	atomic_store_explicit(&slice->worker->progress, slice->worker->progress + 1,
						  memory_order_relaxed);
}

/* Counts a transaction that has ended, and starts others while it should. */
static bool
continue_client(Slice *slice, guint index, ClientState state)
{
	Client *client = slice->group->clients->pdata[index];
	Progress *progress = &slice->progress[index];

	while (state == CLIENT_IDLE)
	{
		slice->now = clock_seconds();

		/* After a conflict, the sides may be at different points of a script.
		 */
		client->digesting &= !client->conflict;
		if (progress->has_started && client->conflict &&
			progress->retries < slice->worker->options.max_retries &&
			!is_over_limit(slice, progress->due))
		{
			progress->retries++;
			state = client_retry(client, &slice->worker->error);
			continue;
		}
		if (progress->has_started)
			end_transaction(slice, client, progress);
		if (!schedule_transaction(slice, progress))
		{
			client->state = CLIENT_IDLE;
			slice->busy--;
			break;
		}
		if (progress->due > slice->now)
		{
			client->wake_time = progress->due;
			state = client->state = CLIENT_SLEEPING;
		}
		else
			state = start_transaction(slice, client, progress);
	}
	return state != CLIENT_FAILED;
}

/*
 * Waits until a client can go on.  Returns the time, if any was sleeping.
 * "fds" has one more entry after those of the clients.
 */
static double
await_clients(const GPtrArray *clients, struct pollfd *fds)
{
	double wake_time = INFINITY;
	struct timespec timeout;
	double seconds;

	for (guint i = 0; i < clients->len; i++)
	{
		const Client *client = clients->pdata[i];

		/* With no events asked for, poll() still reports a hang-up. */
		fds[i].fd = client->state == CLIENT_IDLE ? -1 : PQsocket(client->conn);
		fds[i].events = 0;
		if (client->state == CLIENT_WAITING)
			fds[i].events = client_events(client);
		fds[i].revents = 0;
		if (client->state == CLIENT_SLEEPING)
			wake_time = MIN(wake_time, client->wake_time);
	}
	if (isinf(wake_time))
	{
		poll(fds, clients->len + 1, -1);
		return 0;
	}

	seconds = CLAMP(wake_time - clock_seconds(), 0, LONGEST_SLEEP);
	timeout =
		(struct timespec){(time_t) seconds, (long) (fmod(seconds, 1) * 1e9)};
	ppoll(fds, clients->len + 1, &timeout, NULL);
	return clock_seconds();
}

/* A hang-up ends the wait too, as that is how the watchdog stops a worker. */
static ClientState
resume_client(Client *client, GError **error)
{
	struct pollfd hang_up = {.fd = PQsocket(client->conn)};

	while (client->lockstep_backend > 0 &&
		   !process_is_sleeping(client->lockstep_backend))
		if (ppoll(&hang_up, 1, &(struct timespec){0, LOCKSTEP_POLL_NS}, NULL) >
			0)
			break;
	return client_resume(client, error);
}

static bool
run_clients(Slice *slice)
{
	Worker *worker = slice->worker;
	const GPtrArray *clients = slice->group->clients;
	g_autofree struct pollfd *fds = g_new(struct pollfd, clients->len + 1);

	fds[clients->len] = (struct pollfd){.fd = worker->stop, .events = POLLIN};
	for (guint i = 0; i < clients->len; i++)
		if (!continue_client(slice, i, CLIENT_IDLE))
			return false;

	while (slice->busy > 0)
	{
		double now = await_clients(clients, fds);

		if (fds[clients->len].revents)
			return fail(&worker->error, "the run was stopped");
		for (guint i = 0; i < clients->len; i++)
		{
			Client *client = clients->pdata[i];
			Progress *progress = &slice->progress[i];

			if (fds[i].revents && client->state == CLIENT_SLEEPING)
				return fail(&worker->error,
							"the connection to the server was lost");
			if ((fds[i].revents || (client->state == CLIENT_SLEEPING &&
									client->wake_time <= now)) &&
				!continue_client(
					slice, i,
					progress->has_started
						? resume_client(client, &worker->error)
						: start_transaction(slice, client, progress)))
				return false;
		}
	}
	return true;
}

/* An exiting backend must not use a CPU during the other side's slice. */
static void
await_backends_exit(const Slice *slice)
{
	for (guint i = 0; i < slice->group->clients->len; i++)
	{
		g_auto(Fd) closing = slice->progress[i].closing;

		if (closing >= 0)
			poll(&(struct pollfd){.fd = closing}, 1, BACKEND_EXIT_MS);
	}
}

bool
worker_run_slice(Worker *worker, int side, double seconds, int transactions)
{
	ClientGroup *group = &worker->groups[side];
	guint count = group->clients->len;
	g_autofree Progress *progress = g_new(Progress, count);
	bool has_rate = worker->options.rate > 0;
	double cpu_start = thread_cpu_seconds();
	double start = clock_seconds();
	Slice slice = {.worker = worker,
				   .group = group,
				   .start = start,
				   .deadline = start + seconds,
				   .arrival = start,
				   .busy = (int) count,
				   .progress = progress};
	bool success;

	/* At a low rate, a transaction for every client could take very long. */
	for (guint i = 0; i < count; i++)
		progress[i] = (Progress){.left = MAX(transactions, !has_rate || i == 0),
								 .closing = -1};
	worker->side = side;
	success = run_clients(&slice);
	group->seconds += MAX(slice.now, slice.deadline) - start;
	group->cpu_seconds += thread_cpu_seconds() - cpu_start;
	await_backends_exit(&slice);
	if (success)
		worker->side = -1;
	return success;
}
