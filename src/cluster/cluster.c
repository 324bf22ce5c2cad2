/*
 * cluster.c
 *	  A data directory, its settings and its server.
 */
#include "cluster/cluster.h"

#include <sys/stat.h>
#include <sys/un.h>

#include "cluster/server.h"
#include "common/files.h"
#include "common/json.h"
#include "common/sandbox.h"
#include "common/text.h"

/*
 * For authentication methods that need one.  It is no secret: only a cluster in
 * scratch space has it, and that listens only on a private socket.
 */
#define SCRATCH_PASSWORD "pgdyno"

/* A signal in its first phase would leave shared memory behind. */
#define INITDB_SECONDS 10.0

/* Sockets have short paths, and libpq reads a comma as a list of hosts. */
static char *
choose_socket_dir(const char *dir)
{
	g_autofree char *beside = path_join(dir, "socket");
	g_autofree char *hash = NULL;

	if (strlen(beside) + sizeof("/.s.PGSQL.65535") <=
			sizeof(((struct sockaddr_un *) NULL)->sun_path) &&
		!strchr(beside, ','))
		return g_steal_pointer(&beside);
	hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, dir, -1);
	return g_strdup_printf("/tmp/pgdyno-%.16s", hash);
}

Cluster *
cluster_new(const char *dir, const char *scratch, Build *build,
			json_t *settings)
{
	Cluster *cluster = g_new0(Cluster, 1);

	cluster->dir = g_strdup(dir);
	cluster->data = path_join(dir, "data");
	cluster->log = path_join(dir, "server.log");
	cluster->socket_dir = choose_socket_dir(dir);
	cluster->port = g_strdup("5432");
	cluster->scratch = g_strdup(scratch);
	cluster->build = build ? build_ref(build) : NULL;
	cluster->settings = json_incref(settings);
	return cluster;
}

void
cluster_free(Cluster *cluster)
{
	if (cluster->scratch)
		server_abort(cluster);
	g_free(cluster->dir);
	g_free(cluster->data);
	g_free(cluster->log);
	g_free(cluster->socket_dir);
	g_free(cluster->port);
	g_free(cluster->scratch);
	g_free(cluster->relinked);
	g_strfreev(cluster->wrapper);
	g_clear_pointer(&cluster->build, build_unref);
	json_decref(cluster->settings);
	g_free(cluster);
}

static bool
write_settings(const Cluster *cluster, GError **error)
{
	g_autoptr(json_t) all = json_copy(cluster->settings);
	const char *preload = json_text_at(all, "shared_preload_libraries");
	g_autofree char *sockets = g_strdup_printf("\"%s\"", cluster->socket_dir);
	g_autofree char *path = path_join(cluster->dir, SETTINGS_FILE);
	g_autofree char *conf = NULL;

	json_put_text(all, "unix_socket_directories", sockets);
	json_put_text(all, "listen_addresses", cluster->tcp ? "127.0.0.1" : "");
	json_put_text(all, "port", cluster->port);

	/* An empty list asks for a server with nothing loaded, not even ours. */
	if (cluster->build->has_dyno &&
		(!preload || (*preload && !strstr(preload, "pg_dyno"))))
	{
		g_autofree char *list = g_strjoin(", ", "pg_dyno", preload, NULL);

		json_put_text(all, "shared_preload_libraries", list);
	}

	conf = settings_to_conf(all);
	return file_write(path, conf, 0644, error);
}

bool
cluster_check_initdb_arg(const char *arg, GError **error)
{
	if (!g_utf8_validate(arg, -1, NULL))
		return refuse(error, "an argument of initdb must be in UTF-8");
	return !text_matches("^(-[dgkNn]*[DUWXSsV?]|--(pg|us|pw|wald|sync-o|sh|ve|"
						 "he))",
						 arg) ||
		   refuse(error, "initdb cannot be given \"%s\"", arg) ||
		   error_hint(error, "pgdyno chooses the directories, the superuser "
							 "and its password");
}

/* The user's arguments come last, and so override ours. */
static bool
add_initdb_args(const Cluster *cluster, GPtrArray *args, GError **error)
{
	g_autofree char *password = path_join(cluster->dir, "password");
	json_t *arg;
	size_t i;

	if (json_array_size(cluster->initdb_args) == 0)
		return true;

	/* We read the server's log, so it must stay in English. */
	strlist_add(args, ARGV("--lc-messages=C", "--pwfile", password));
	json_array_foreach(cluster->initdb_args, i, arg)
		strlist_add(args, ARGV(json_string_value(arg)));
	return file_write(password, SCRATCH_PASSWORD "\n", 0644, error);
}

static bool
hint_for_initdb(const Cluster *cluster, GError **error)
{
	if (json_array_size(cluster->initdb_args) == 0)
		return false;
	if (error_matches(*error, "ICU is not supported"))
		return error_hint(error, "build with --configure-arg=--with-icu");
	return error_hint(error,
					  "check that the initdb of %s takes each "
					  "--initdb-arg; -a and -b give one to one side",
					  cluster->build->spec);
}

static bool
run_initdb(const Cluster *cluster, GError **error)
{
	g_autofree char *initdb = build_program(cluster->build, "initdb");
	g_autoptr(GPtrArray) args = strlist_new(
		ARGV(initdb, "--pgdata", cluster->data, "--username", CLUSTER_USER,
			 "--auth-local=trust", "--auth-host=scram-sha-256",
			 "--encoding=UTF8", "--locale=C", "--no-sync"));
	g_autofree char *conf_path = path_join(cluster->data, "postgresql.conf");
	g_autofree char *stock_conf = NULL;
	g_autofree char *conf = NULL;
	g_auto(GStrv) env = command_plain_env();
	g_autoptr(Account) account = NULL;

	if (!dir_make(cluster->data, error) ||
		!account_give(cluster->data, error) ||
		!(account = server_account(cluster, error)) ||
		!add_initdb_args(cluster, args, error))
		return false;
	if (!command_run(&(Command){.argv = strlist_vector(args),
								.env = env,
								.grace_seconds = INITDB_SECONDS,
								.timeout = SERVER_START_SECONDS,
								.account = account},
					 NULL, error))
		return hint_for_initdb(cluster, error);
	if (cluster->build->confined)
		sandbox_sanitize(cluster->data);
	if (!g_file_get_contents(conf_path, &stock_conf, NULL, error))
		return false;

	/* Outside data/, which can then be copied or given to another build. */
	conf = g_strconcat(stock_conf,
					   "\ninclude_if_exists = '../" SETTINGS_FILE "'\n", NULL);
	return file_write(conf_path, conf, 0600, error) &&
		   account_give(conf_path, error) &&
		   (cluster->scratch || tree_flush(cluster->data, error));
}

static PGconn *
connect_to(const Cluster *cluster, const char *database, GError **error)
{
	PGconn *conn = sql_connect(
		ARGV("host", "port", "user", "dbname", "connect_timeout", "password"),
		ARGV(cluster->socket_dir, cluster->port, CLUSTER_USER, database, "60",
			 cluster->scratch ? SCRATCH_PASSWORD : ""),
		error);

	if (conn)
		sql_set_timeout(conn, cluster->timeout);
	return conn;
}

PGconn *
cluster_connect(const Cluster *cluster, GError **error)
{
	return connect_to(cluster, CLUSTER_DATABASE, error);
}

static bool
create_extensions(const Cluster *cluster, const char *database, GError **error)
{
	g_autoptr(PGconn) conn = connect_to(cluster, database, error);

	return conn && sql_run(conn,
						   "BEGIN READ WRITE;"
						   "CREATE EXTENSION IF NOT EXISTS pg_dyno"
						   " SCHEMA public; COMMIT",
						   error);
}

static bool
verify_settings(const Cluster *cluster, GError **error)
{
	g_autoptr(PGconn) conn = cluster_connect(cluster, error);

	return conn && settings_verify(cluster->settings, cluster->build, conn,
								   cluster->scratch != NULL, error);
}

/* Under valgrind, verifying the settings would take seconds. */
static bool
start(Cluster *cluster, bool is_new, GError **error)
{
	if (write_settings(cluster, error) && server_start(cluster, error) &&
		(!is_new || !cluster->build->has_dyno ||
		 (create_extensions(cluster, CLUSTER_DATABASE, error) &&
		  create_extensions(cluster, "template1", error))) &&
		(cluster->wrapper || verify_settings(cluster, error)))
		return true;
	server_abort(cluster);
	return false;
}

/* Scripts are sent as UTF-8, whatever the encoding of the database. */
static bool
expect_utf8(PGconn *conn, GError **error)
{
	return sql_run(conn,
				   "ALTER DATABASE " CLUSTER_DATABASE
				   " SET client_encoding TO 'UTF8'",
				   error);
}

bool
cluster_create(Cluster *cluster, GError **error)
{
	g_autoptr(PGconn) conn = NULL;

	return run_initdb(cluster, error) && start(cluster, true, error) &&
		   (conn = cluster_connect(cluster, error)) &&
		   (streq(PQparameterStatus(conn, "server_encoding"), "UTF8") ||
			expect_utf8(conn, error));
}

bool
cluster_start(Cluster *cluster, GError **error)
{
	return start(cluster, false, error);
}

/* 16384 is the first OID that initdb does not use. */
static bool
count_own_objects(const Cluster *cluster, double *count, GError **error)
{
	g_autoptr(PGconn) conn = cluster_connect(cluster, error);

	return conn &&
		   sql_number(conn,
					  "SELECT count(*) FROM (SELECT oid FROM pg_class"
					  "  WHERE relkind <> 'i' AND relkind <> 't'"
					  "  UNION ALL SELECT oid FROM pg_proc) o"
					  " WHERE oid >= 16384 AND oid NOT IN"
					  "  (SELECT objid FROM pg_depend, pg_extension e"
					  "    WHERE refobjid = e.oid AND extname = 'pg_dyno')",
					  count, error);
}

bool
cluster_adopt_database(const Cluster *cluster, const char *database,
					   bool *adopted, GError **error)
{
	g_autoptr(PGconn) conn = NULL;
	g_autoptr(GString) quoted = g_string_new(database);
	g_autofree char *rename = NULL;
	double objects;

	if (!count_own_objects(cluster, &objects, error))
		return false;
	if (!(*adopted = objects == 0 && !streq(database, "template1")))
		return true;
	g_string_replace(quoted, "\"", "\"\"", 0);
	rename = g_strdup_printf(
		"ALTER DATABASE \"%s\" RENAME TO " CLUSTER_DATABASE, quoted->str);

	return (conn = connect_to(cluster, "template1", error)) &&
		   sql_run(conn, "DROP DATABASE " CLUSTER_DATABASE, error) &&
		   sql_run(conn, rename, error) && expect_utf8(conn, error) &&
		   (!cluster->build->has_dyno ||
			create_extensions(cluster, CLUSTER_DATABASE, error));
}

char *
cluster_conninfo(const Cluster *cluster)
{
	g_autoptr(GString) host = g_string_new(cluster->socket_dir);

	g_string_replace(host, "\\", "\\\\", 0);
	g_string_replace(host, "'", "\\'", 0);
	return g_strdup_printf("host='%s' port=%s user=" CLUSTER_USER
						   " dbname=" CLUSTER_DATABASE
						   " password=" SCRATCH_PASSWORD,
						   host->str, cluster->port);
}

char **
cluster_client_env(const Cluster *cluster, char **env)
{
	const Build *build = cluster->build;

	if (cluster->scratch)
	{
		env = build_put_first_in_path(build->trusted ? build->trusted : build,
									  env);
		env = g_environ_setenv(env, "PGPASSWORD", SCRATCH_PASSWORD, TRUE);
	}
	env = g_environ_setenv(env, "PGHOST", cluster->socket_dir, TRUE);
	env = g_environ_setenv(env, "PGPORT", cluster->port, TRUE);
	env = g_environ_setenv(env, "PGUSER", CLUSTER_USER, TRUE);
	return g_environ_setenv(env, "PGDATABASE", CLUSTER_DATABASE, TRUE);
}
