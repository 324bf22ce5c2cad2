/*
 * callgrind.c
 *	  Counting instructions with valgrind's callgrind tool.
 *
 * The whole server runs under callgrind.  Each process writes a dump of its
 * counts when it exits, and when it enters a marker function.  A marker needs
 * no change to the server.  callgrind_control is no alternative, because it
 * stops the process with ptrace.
 */
#include "collect/callgrind.h"

#include "common/files.h"

#define DUMP_PREFIX "callgrind.out."
#define DUMP_LIMIT_MB 256

/* Workloads have no use for it, and every release gives it this OID. */
#define MARKER "pg_conf_load_time"
#define MARKER_OID 2034

/* The position of the reader in a dump */
typedef struct Reader
{
	json_t *profile;
	const char *file;
	const char *function;
	const char *callee;
	json_t *lines;	   /* of the function in the file; NULL until needed */
	bool follows_call; /* the next cost is the callee's */
} Reader;

char **
callgrind_wrapper(void)
{
	const char *out_file = "--callgrind-out-file=" DUMP_PREFIX "%p";
	const char *dump_before = "--dump-before=" MARKER;

	return g_strdupv((char **) ARGV(
		"valgrind", "--command-line-only=yes", "--quiet", "--vgdb=no",
		"--tool=callgrind", out_file, "--compress-strings=no",
		"--compress-pos=no", "--separate-recs=1", "--collect-systime=yes",
		dump_before,

		/* A child inherits the postmaster's counts.  Either may be inlined. */
		"--zero-before=fork_process", "--zero-before=InitPostmasterChild",
		"--zero-before=CreateCheckPoint", "--dump-after=CreateCheckPoint",

		/* It spins for as long as a worker takes to start. */
		"--toggle-collect=WaitForParallelWorkersToAttach",

		/* It flushes statistics once a second, however much work was done. */
		"--toggle-collect=pgstat_report_stat", "--collect-atstart=yes"));
}

json_t *
callgrind_new_profile(void)
{
	return json_pack("{s:i, s:i, s:i, s:{}, s:{}, s:{}}", "instructions", 0,
					 "system_calls", 0, "processes", 0, "functions", "lines",
					 "callers");
}

/* Clones such as f.isra.0, and versions such as f@@GLIBC_2.29, count as f. */
static const char *
function_name(char *symbol)
{
	symbol[strcspn(symbol, ".@")] = '\0';
	return *symbol && !g_str_has_prefix(symbol, "0x") ? symbol : NO_SYMBOL;
}

/* The line has a line number, then instructions, and perhaps system calls. */
static void
read_cost(Reader *reader, char *line)
{
	char *rest = line + strcspn(line, " ");
	double instructions;

	if (*rest)
		*rest++ = '\0';
	instructions = (double) g_ascii_strtoull(rest, &rest, 10);
	json_add_number(reader->profile, "instructions", instructions);
	json_add_number(reader->profile, "system_calls",
					(double) g_ascii_strtoull(rest, NULL, 10));
	if (instructions == 0)
		return;
	json_add_number(profile_get(reader->profile, functions), reader->function,
					instructions);
	if (streq(line, "0") || !g_path_is_absolute(reader->file))
		return;
	if (!reader->lines)
	{
		g_autofree char *path = g_canonicalize_filename(reader->file, "/");

		reader->lines =
			json_object_at(json_object_at(profile_get(reader->profile, lines),
										  reader->function),
						   path);
	}
	json_add_number(reader->lines, line, instructions);
}

static void
read_line(Reader *reader, char *line)
{
	char *value = strchr(line, '=');

	if (g_ascii_isdigit(*line))
	{
		if (!reader->follows_call)
			read_cost(reader, line);
		reader->follows_call = false;
		return;
	}
	if (!value)
		return;
	*value++ = '\0';
	reader->lines = NULL;
	if (streq(line, "fl") || streq(line, "fi") || streq(line, "fe"))
		reader->file = value;
	else if (streq(line, "fn"))
		reader->function = function_name(value);
	else if (streq(line, "cfn"))
		reader->callee = function_name(value);
	else if (streq(line, "calls"))
	{
		reader->follows_call = true;
		json_add_number(json_object_at(profile_get(reader->profile, callers),
									   reader->callee),
						reader->function,
						(double) g_ascii_strtoull(value, NULL, 10));
	}
}

bool
callgrind_add_dump(json_t *profile, char *text)
{
	Reader reader = {.profile = profile,
					 .file = "",
					 .function = NO_SYMBOL,
					 .callee = NO_SYMBOL};
	char *line;

	if (!strstr(text, "\ntotals:"))
		return false;
	json_add_number(profile, "processes", 1);
	while ((line = strsep(&text, "\n")))
		read_line(&reader, line);
	return true;
}

/* The fast-path call spares the backend a query, which would be counted. */
static bool
call_marker(PGconn *conn, GError **error)
{
	int timestamp[2];
	int length;
	g_autoptr(PGresult) result =
		PQfn(conn, MARKER_OID, timestamp, &length, false, NULL, 0);

	return PQresultStatus(result) == PGRES_COMMAND_OK ||
		   sql_fail(PQerrorMessage(conn), error);
}

/* Reads the dumps into "profile", unless it is NULL, and removes them. */
static bool
consume_dumps(PGconn *conn, const char *data_dir, json_t *profile,
			  GError **error)
{
	g_autoptr(GPtrArray) names = dir_list(data_dir);
	g_autofree char *own_prefix =
		g_strdup_printf(DUMP_PREFIX "%d.", PQbackendPID(conn));
	bool has_own = false;

	for (guint i = 0; i < names->len; i++)
	{
		g_autofree char *path = path_join(data_dir, names->pdata[i]);
		g_autoptr(GBytes) bytes = NULL;
		g_autofree char *text = NULL;

		if (!g_str_has_prefix(names->pdata[i], DUMP_PREFIX))
			continue;
		has_own |= g_str_has_prefix(names->pdata[i], own_prefix);
		if (profile && !(bytes = file_read(path, DUMP_LIMIT_MB, error)))
			return false;

		/* A process that starts makes an empty file, to see if it may. */
		if (bytes && g_bytes_get_size(bytes) > 0 &&
			!callgrind_add_dump(profile, text = g_utf8_make_valid(
											 g_bytes_get_data(bytes, NULL),
											 (gssize) g_bytes_get_size(bytes))))
			return fail(error, "callgrind's dump \"%s\" is incomplete", path);
		unlink(path);
	}
	return has_own || fail(error, "callgrind wrote no counts") ||
		   error_hint(error, "use a postgres that has not been stripped");
}

json_t *
callgrind_take(PGconn *conn, const char *data_dir, GError **error)
{
	g_autoptr(json_t) profile = callgrind_new_profile();

	return call_marker(conn, error) &&
				   consume_dumps(conn, data_dir, profile, error)
			   ? g_steal_pointer(&profile)
			   : NULL;
}

bool
callgrind_reset(PGconn *conn, const char *data_dir, GError **error)
{
	return call_marker(conn, error) &&
		   consume_dumps(conn, data_dir, NULL, error);
}
