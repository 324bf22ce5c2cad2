/*
 * steady.c
 *	  Whose turn it is, when slices must include checkpoints and vacuums.
 *
 * A checkpoint that ran through both sides' slices would slow both alike.  So a
 * side keeps the turn while it alone has a checkpoint or a vacuum under way.
 * Its own WAL starts a checkpoint, which thus begins in one of its own slices.
 *
 * A side stops as a checkpoint ends, and not by the clock.  Both sides start
 * from the same data, so a fixed time would cut off the slower side at the same
 * point of its cycle in every round.
 */
#include "measure/steady.h"

#include <math.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "cluster/server.h"
#include "collect/server_log.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/process.h"

/* A child of a postmaster */
typedef struct Child
{
	double cpu_seconds;
	bool has_title;
	bool is_vacuum;
} Child;

typedef struct Server
{
	const char *log;
	off_t log_size;
	int checkpoints; /* that have begun and ended in this run */
	bool is_checkpointing;

	pid_t postmaster;
	GHashTable *children; /* by pid */
	bool is_vacuuming;
	double stray_seconds;
} Server;

struct SteadyTurns
{
	Server servers[2];
	gint64 origin;
	double deadline;
	atomic_int checkpoints;
	int last; /* the side that had the turn */
};

static void
read_checkpoints(Server *server, gint64 origin)
{
	g_autoptr(json_t) events = NULL;
	struct stat log;
	json_t *event;
	size_t i;

	if (stat(server->log, &log) != 0 || log.st_size == server->log_size)
		return;
	server->log_size = log.st_size;
	events = server_log_events_since(server->log, origin);
	server->checkpoints = server_log_count_events(events, "checkpoint", "end");
	server->is_checkpointing = false;
	json_array_foreach(events, i, event)
	{
		if (streq(json_text_at(event, "event"), "checkpoint"))
			server->is_checkpointing = !json_object_get(event, "end");
	}
}

/* A new process has the postmaster's title for a moment. */
static Child *
child_of(const Server *server, pid_t pid)
{
	Child *child = g_hash_table_lookup(server->children, GINT_TO_POINTER(pid));
	g_autofree char *title = NULL;

	if (!child)
		g_hash_table_insert(server->children, GINT_TO_POINTER(pid),
							child = g_new0(Child, 1));
	if (!child->has_title && (title = process_file(pid, "cmdline")))
	{
		child->has_title = strstr(title, ": ") != NULL;
		child->is_vacuum = strstr(title, ": autovacuum worker") != NULL;
	}
	return child;
}

/* Returns the CPU time that they have used since the last call. */
static double
read_children(Server *server)
{
	g_autofree char *name =
		g_strdup_printf("task/%d/children", server->postmaster);
	g_autofree char *list = process_file(server->postmaster, name);
	double used = 0;
	pid_t pid;

	server->is_vacuuming = false;
	for (char *rest = list; rest && (pid = (pid_t) strtol(rest, &rest, 10));)
	{
		Child *child = child_of(server, pid);
		double now = fmax(process_cpu_seconds(pid), child->cpu_seconds);

		used += now - child->cpu_seconds;
		child->cpu_seconds = now;
		server->is_vacuuming |= child->is_vacuum;
	}
	return list ? used : NAN;
}

SteadyTurns *
steady_turns_new(Cluster *const *clusters, int checkpoints, double seconds)
{
	SteadyTurns *turns = g_new0(SteadyTurns, 1);

	turns->origin = g_get_real_time();
	turns->deadline = clock_seconds() + seconds;
	turns->checkpoints = checkpoints;
	turns->last = 1;
	for (int side = 0; side < 2; side++)
	{
		turns->servers[side] = (Server){
			.log = clusters[side]->log,
			.postmaster = server_postmaster(clusters[side]),
			.children = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
		read_children(&turns->servers[side]);
	}
	return turns;
}

void
steady_turns_free(SteadyTurns *turns)
{
	for (int side = 0; side < 2; side++)
		g_hash_table_unref(turns->servers[side].children);
	g_free(turns);
}

/* Vacuums start by the clock, and so often on both sides at once. */
static int
urgency(const Server *server)
{
	return server->is_checkpointing ? 2 : server->is_vacuuming;
}

int
steady_turns_next(void *arg)
{
	SteadyTurns *turns = arg;
	Server *working = &turns->servers[turns->last];
	Server *resting = &turns->servers[1 - turns->last];
	int most;

	read_children(working);
	resting->stray_seconds += read_children(resting);
	read_checkpoints(working, turns->origin);
	read_checkpoints(resting, turns->origin);

	most = MAX(working->checkpoints, resting->checkpoints);
	if (most >= turns->checkpoints && clock_seconds() < turns->deadline)
		turns->checkpoints = most + 1;

	if (resting->checkpoints >= turns->checkpoints)
		return working->checkpoints >= turns->checkpoints ? -1 : turns->last;
	if (working->checkpoints >= turns->checkpoints ||
		urgency(working) <= urgency(resting))
		turns->last = 1 - turns->last;
	return turns->last;
}

int
steady_turns_checkpoints(const SteadyTurns *turns)
{
	return turns->checkpoints;
}

double
steady_turns_stray_seconds(const SteadyTurns *turns, int side)
{
	return turns->servers[side].stray_seconds;
}
