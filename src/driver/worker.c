/*
 * worker.c
 *	  One thread's share of the clients, and what it measures of a slice.
 */
#include "driver/worker.h"

#include <math.h>
#include <time.h>

#include "common/interrupt.h"
#include "common/process.h"

#define DIGESTS 20

#define LONGEST_SLEEP 3600.0
#define LOCKSTEP_POLL_NS 50000

typedef struct Slice
{
	Worker *worker;
	ClientGroup *group;
	double start;
	double deadline;
	double now; /* when a transaction last ended */
	int busy;
	double *began; /* each client's transaction */
	int *left;	   /* how many more it must run */
} Slice;

void
client_group_reset(ClientGroup *group)
{
	group->seconds = group->cpu_seconds = 0;
	group->failures = 0;
	memset(&group->latencies, 0, sizeof(Latencies));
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
count_transaction(const Slice *slice, Client *client, double latency)
{
	ClientGroup *group = slice->group;

	if (client->conflict)
	{
		group->failures++;

		/* From here on, the sides may be at different points of a script. */
		client->digesting = false;
		return;
	}
	latencies_add(&group->latencies, latency);
	if (group->timeline)
		timeline_add(group->timeline, slice->now - slice->start, latency);
	if (client->digesting)
		client->digesting =
			g_array_append_val(group->digests, client->digest)->len < DIGESTS;
}

/* Counts a transaction that has ended, and starts others while it should. */
static bool
continue_client(Slice *slice, guint index, ClientState state)
{
	ClientGroup *group = slice->group;
	Client *client = group->clients->pdata[index];

	while (state == CLIENT_IDLE)
	{
		slice->now = clock_seconds();
		count_transaction(slice, client, slice->now - slice->began[index]);
		slice->left[index] -= slice->left[index] > 0;
		atomic_store_explicit(&slice->worker->progress,
							  slice->worker->progress + 1,
							  memory_order_relaxed);

		if (slice->now >= slice->deadline && slice->left[index] == 0 &&
			!(slice->worker->go_on && *slice->worker->go_on))
		{
			slice->busy--;
			break;
		}
		slice->began[index] = slice->now;
		state = client_begin(client, &slice->worker->error);
	}
	return state != CLIENT_FAILED;
}

/* Waits until a client can go on.  Returns the time, if any was sleeping. */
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
		fds[i].events = client->state == CLIENT_WAITING ? POLLIN : 0;
		fds[i].revents = 0;
		if (client->state == CLIENT_SLEEPING)
			wake_time = MIN(wake_time, client->wake_time);
	}
	if (isinf(wake_time))
	{
		poll(fds, clients->len, -1);
		return 0;
	}

	seconds = CLAMP(wake_time - clock_seconds(), 0, LONGEST_SLEEP);
	timeout =
		(struct timespec){(time_t) seconds, (long) (fmod(seconds, 1) * 1e9)};
	ppoll(fds, clients->len, &timeout, NULL);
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

bool
worker_run_slice(Worker *worker, int side, double seconds, int transactions)
{
	ClientGroup *group = &worker->groups[side];
	GPtrArray *clients = group->clients;
	g_autofree struct pollfd *fds = g_new(struct pollfd, clients->len);
	g_autofree double *began = g_new(double, clients->len);
	g_autofree int *left = g_new(int, clients->len);
	double cpu_start = thread_cpu_seconds();
	double start = clock_seconds();
	Slice slice = {.worker = worker,
				   .group = group,
				   .start = start,
				   .deadline = start + seconds,
				   .now = start,
				   .busy = (int) clients->len,
				   .began = began,
				   .left = left};

	worker->side = side;
	for (guint i = 0; i < clients->len; i++)
	{
		left[i] = transactions;
		began[i] = clock_seconds();
		if (!continue_client(&slice, i,
							 client_begin(clients->pdata[i], &worker->error)))
			return false;
	}

	while (slice.busy > 0)
	{
		double now = await_clients(clients, fds);

		for (guint i = 0; i < clients->len; i++)
		{
			Client *client = clients->pdata[i];

			if (fds[i].revents && client->state == CLIENT_SLEEPING)
				return fail(&worker->error,
							"the connection to the server was lost");
			if ((fds[i].revents || (client->state == CLIENT_SLEEPING &&
									client->wake_time <= now)) &&
				!continue_client(&slice, i,
								 resume_client(client, &worker->error)))
				return false;
		}
	}

	group->seconds += slice.now - start;
	group->cpu_seconds += thread_cpu_seconds() - cpu_start;
	worker->side = -1;
	return true;
}
