/*
 * trace_file.c
 *	  Lock waits as a gzipped trace that Perfetto opens.
 *
 * The format is Chrome's trace event JSON.  Each process is a track and each
 * wait a slice.  An arrow must start from a slice, so the waker gets one of no
 * length, at the moment when it woke the waiter.
 */
#include "trace/trace_file.h"

#include <stdio.h>
#include <zlib.h>

#include "common/files.h"
#include "common/json.h"

#define TRACE_FORMAT 1

struct TraceFile
{
	char *path;
	char *partial;
	gzFile gz;
	GHashTable *named; /* pids whose tracks have a name */
	json_int_t events;
};

TraceFile *
tracefile_open(const char *path, GError **error)
{
	g_autoptr(TraceFile) file = g_new0(TraceFile, 1);

	file->path = g_strdup(path);
	file->partial = g_strdup_printf("%s.%d.partial", path, getpid());
	file->named = g_hash_table_new(NULL, NULL);

	/* Renaming would put a file in the place of a device or a pipe. */
	if (path_exists(path) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
	{
		refuse(error, "\"%s\" is not a regular file", path);
		error_hint(error, "give the name of a file for the trace");
		return NULL;
	}

	/* The fastest level, as we share the machine with what we watch. */
	if (!(file->gz = gzopen(file->partial, "wb1ex")))
	{
		fail_errno(error, "create", path);
		return NULL;
	}
	gzputs(file->gz, "{\"traceEvents\":[");
	return g_steal_pointer(&file);
}

static void
put_json(const TraceFile *file, const json_t *value)
{
	g_autofree char *text =
		json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(16));

	gzputs(file->gz, text);
}

/* Takes over "more", an object of further fields. */
static void
put_event(TraceFile *file, const char *phase, const char *name, int pid,
		  double microseconds, json_t *more)
{
	g_autoptr(json_t) event =
		json_pack("{s:s, s:s, s:s, s:i, s:i, s:f}", "ph", phase, "name", name,
				  "cat", "lwlock", "pid", pid, "tid", pid, "ts", microseconds);

	json_object_update_new(event, more);
	gzputs(file->gz, file->events++ > 0 ? ",\n" : "\n");
	put_json(file, event);
}

static int
state_of(TraceFile *file, const json_t *wait, const char *pid_key,
		 const char *type_key)
{
	int pid = (int) json_integer_value(json_object_get(wait, pid_key));

	if (pid != 0 && g_hash_table_add(file->named, GINT_TO_POINTER(pid)))
		put_event(file, "M", "process_name", pid, 0,
				  json_pack("{s:{s:s}}", "args", "name",
							json_text_at(wait, type_key)));
	return pid;
}

static json_t *
arguments_of(const json_t *wait)
{
	static const char *const keys[] = {
		"mode",			  "instance",	 "sleeps",		"query_id", "waker_pid",
		"waker_query_id", "reldatabase", "relfilenode", "fork",		"block"};
	json_t *arguments = json_object();

	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
		if (!json_is_null(json_object_get(wait, keys[i])))
			json_object_set(arguments, keys[i], json_object_get(wait, keys[i]));
	return arguments;
}

void
tracefile_add(TraceFile *file, const json_t *wait)
{
	const char *lock = json_text_at(wait, "lock");
	double start = json_number_at(wait, "start_ns") / 1000;
	double length = json_number_at(wait, "duration") * 1000;
	double woken = json_number_at(wait, "woken_ns") / 1000;
	int waiter = state_of(file, wait, "pid", "backend_type");
	int waker = state_of(file, wait, "waker_pid", "waker_backend_type");
	json_int_t arrow = file->events;

	put_event(
		file, "X", lock, waiter, start,
		json_pack("{s:f, s:o}", "dur", length, "args", arguments_of(wait)));
	if (waker == 0)
		return;
	put_event(file, "X", "wake", waker, woken,
			  json_pack("{s:f, s:{s:s}}", "dur", 0.001, "args", "lock", lock));
	put_event(file, "s", lock, waker, woken, json_pack("{s:I}", "id", arrow));
	put_event(file, "f", lock, waiter, woken,
			  json_pack("{s:I, s:s}", "id", arrow, "bp", "e"));
}

bool
tracefile_finish(TraceFile *file, const json_t *summary, GError **error)
{
	g_autoptr(json_t) about =
		json_pack("{s:i, s:O}", "format", TRACE_FORMAT, "summary", summary);
	int status;

	gzputs(file->gz, "\n],\"displayTimeUnit\":\"ns\",\"pgdyno\":");
	put_json(file, about);
	gzputs(file->gz, "}\n");
	gzerror(file->gz, &status);
	return (status == Z_OK && gzclose(g_steal_pointer(&file->gz)) == Z_OK &&
			rename(file->partial, file->path) == 0) ||
		   fail_errno(error, "write", file->path);
}

void
tracefile_free(TraceFile *file)
{
	if (file->gz)
		gzclose(file->gz);
	unlink(file->partial);
	g_hash_table_unref(file->named);
	g_free(file->partial);
	g_free(file->path);
	g_free(file);
}
