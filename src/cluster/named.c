/*
 * named.c
 *	  The clusters that users make, keep and call by name.
 *
 * Each is clusters/NAME/ in the home.  It has a file "creating" until its
 * cluster.json is written; with neither, it is not ours to touch.  Stopping and
 * destroying need only the directory, and work even if the build has gone.
 */
#include "cluster/named.h"

#include <sys/stat.h>

#include "cluster/server.h"
#include "common/console.h"
#include "common/home.h"
#include "common/json.h"
#include "common/lock.h"
#include "common/text.h"

#define CLUSTER_FORMAT 1
#define RECORD_FILE "cluster.json"
#define CREATING_FILE "creating"
#define PASSWORD_FILE "pgpass"

static char *
dir_of(const char *name, GError **error)
{
	g_autofree char *parent = NULL;

	if (!g_regex_match_simple("^\\w[\\w.-]{0,62}\\z", name, G_REGEX_RAW, 0) ||
		!g_str_is_ascii(name))
	{
		refuse(error, "\"%s\" cannot be the name of a cluster", name);
		error_hint(
			error,
			"use up to 63 letters, digits, dots, dashes and underscores");
	}
	else if ((parent = home_dir("clusters", error)))
		return path_join(parent, name);
	return NULL;
}

static char *
existing_dir_of(const char *name, GError **error)
{
	g_autofree char *dir = dir_of(name, error);
	g_autofree char *parent = NULL;
	g_autoptr(GPtrArray) names = NULL;

	if (!dir || path_exists(dir))
		return g_steal_pointer(&dir);
	parent = g_path_get_dirname(dir);
	names = dir_list(parent);
	refuse(error, "there is no cluster \"%s\"", name);
	text_suggest(error, name, strlist_vector(names),
				 "\"pgdyno cluster list\" shows them");
	return NULL;
}

static bool
refuse_taken(const char *name, GError **error)
{
	return refuse(error, "the cluster \"%s\" already exists", name) ||
		   error_hint(error,
					  "choose another name, or run: pgdyno cluster destroy %s",
					  name);
}

bool
named_check_new(const char *name, GError **error)
{
	g_autofree char *dir = dir_of(name, error);

	return dir && (!path_exists(dir) || refuse_taken(name, error));
}

static void
listen_on(Cluster *cluster, double port)
{
	if (!(port > 0))
		return;
	cluster->tcp = true;
	g_free(cluster->port);
	cluster->port = g_strdup_printf("%.0f", port);
}

/* Every user of the machine can reach a TCP port, so it needs a password. */
static bool
set_password(const Cluster *cluster, GError **error)
{
	g_autoptr(PGconn) conn = cluster_connect(cluster, error);
	g_autofree char *path = path_join(cluster->dir, PASSWORD_FILE);
	g_autofree char *password = g_uuid_string_random();
	g_autofree char *line = g_strdup_printf("*:%s:*:" CLUSTER_USER ":%s\n",
											cluster->port, password);
	g_autofree char *query =
		g_strdup_printf("BEGIN READ WRITE;"
						"SET LOCAL password_encryption = 'scram-sha-256';"
						"ALTER ROLE " CLUSTER_USER " PASSWORD '%s'; COMMIT",
						password);

	return conn && sql_run(conn, query, error) &&
		   file_write(path, line, 0600, error);
}

/* Not for measurements, whose data is to be the same with every build. */
static bool
create_bench(const Cluster *cluster, GError **error)
{
	g_autoptr(PGconn) conn = cluster_connect(cluster, error);
	double available;

	return conn &&
		   sql_number(conn,
					  "SELECT count(*) FROM pg_available_extensions"
					  " WHERE name = 'dyno_bench'",
					  &available, error) &&
		   (available == 0 ||
			sql_run(conn,
					"BEGIN READ WRITE; CREATE EXTENSION dyno_bench; COMMIT",
					error));
}

static bool
write_record(const Cluster *cluster, int port, GError **error)
{
	g_autofree char *path = path_join(cluster->dir, RECORD_FILE);
	g_autoptr(json_t) record = json_pack(
		"{s:i, s:O, s:O, s:i}", "format", CLUSTER_FORMAT, "build",
		cluster->build->facts, "settings", cluster->settings, "port", port);

	return json_write_file(path, record, error);
}

static bool
has_file(const char *dir, const char *name)
{
	g_autofree char *path = path_join(dir, name);

	return path_exists(path);
}

static Fd
lock_cluster(const char *dir, GError **error)
{
	return lock_take(dir, "another command on this cluster", error);
}

Cluster *
named_create(const char *name, Build *build, json_t *settings, int port,
			 GError **error)
{
	g_autofree char *dir = dir_of(name, error);
	g_autofree char *marker = dir ? path_join(dir, CREATING_FILE) : NULL;
	g_autoptr(Cluster) cluster = NULL;
	g_auto(Fd) lock = -1;

	if (!dir)
		return NULL;
	if (mkdir(dir, geteuid() == 0 ? 0711 : 0700) != 0)
	{
		if (path_exists(dir))
			refuse_taken(name, error);
		else
			fail_errno(error, "create directory", dir);
		return NULL;
	}

	cluster = cluster_new(dir, NULL, build, settings);
	listen_on(cluster, port);
	if ((lock = lock_cluster(dir, error)) >= 0 &&
		file_write(marker, "", 0644, error) && cluster_create(cluster, error) &&
		create_bench(cluster, error) &&
		(!cluster->tcp || set_password(cluster, error)) &&
		write_record(cluster, port, error) && tree_remove(marker, error))
		return g_steal_pointer(&cluster);

	server_abort(cluster);
	tree_remove(dir, NULL);
	return NULL;
}

static json_t *
read_record(const char *dir, GError **error)
{
	g_autofree char *path = path_join(dir, RECORD_FILE);

	if (path_exists(path))
		return json_read_versioned(path, CLUSTER_FORMAT, error);
	fail(error, "the cluster in \"%s\" was not completely created", dir);
	error_hint(error, "destroy it and create it again");
	return NULL;
}

Cluster *
named_open(const char *name, GError **error)
{
	g_autofree char *dir = existing_dir_of(name, error);
	g_autoptr(json_t) record = dir ? read_record(dir, error) : NULL;
	const json_t *facts = json_object_get(record, "build");
	g_autoptr(Build) build = NULL;
	Cluster *cluster;

	if (!record || !(build = build_open(json_text_at(facts, "spec"),
										json_text_at(facts, "prefix"), error)))
		return NULL;
	cluster =
		cluster_new(dir, NULL, build, json_object_get(record, "settings"));
	listen_on(cluster, json_number_at(record, "port"));
	return cluster;
}

Cluster *
named_open_running(const char *name, GError **error)
{
	g_autoptr(Cluster) cluster = named_open(name, error);

	if (!cluster || server_pid(cluster))
		return g_steal_pointer(&cluster);
	fail(error, "the cluster \"%s\" is not running", name);
	error_hint(error, "run: pgdyno cluster start %s", name);
	return NULL;
}

bool
named_start(const char *name, GError **error)
{
	g_autoptr(Cluster) cluster = named_open(name, error);
	g_auto(Fd) lock = cluster ? lock_cluster(cluster->dir, error) : -1;

	if (lock < 0)
		return false;
	if (server_pid(cluster))
	{
		console_note("the cluster \"%s\" is already running", name);
		return true;
	}
	return cluster_start(cluster, error);
}

/* A damaged record must not keep a cluster from being destroyed. */
static bool
check_format(const char *dir, GError **error)
{
	g_autofree char *path = path_join(dir, RECORD_FILE);
	g_autoptr(json_t) record = json_read_versioned(path, INT_MAX, NULL);

	return !record || format_check(path, json_number_at(record, "format"),
								   CLUSTER_FORMAT, error);
}

static bool
stop_and_maybe_destroy(const char *name, bool destroy, GError **error)
{
	g_autofree char *dir = existing_dir_of(name, error);
	g_auto(Fd) lock = dir ? lock_cluster(dir, error) : -1;
	g_autoptr(Cluster) cluster = NULL;

	if (lock < 0)
		return false;
	if (!has_file(dir, RECORD_FILE) && !has_file(dir, CREATING_FILE))
		return (destroy && rmdir(dir) == 0) ||
			   refuse(error, "pgdyno did not make \"%s\", and leaves it alone",
					  dir) ||
			   error_hint(error, "move it out of there");
	cluster = cluster_new(dir, NULL, NULL, NULL);
	if (!destroy)
		return server_stop(cluster, error);
	if (!check_format(dir, error))
		return false;
	server_abort(cluster);

	/* The slow part first: if that is cut short, the rest is still ours. */
	return tree_remove(cluster->data, error) && tree_remove(dir, error);
}

bool
named_stop(const char *name, GError **error)
{
	return stop_and_maybe_destroy(name, false, error);
}

bool
named_destroy(const char *name, GError **error)
{
	return stop_and_maybe_destroy(name, true, error);
}

/* A record that we cannot read may name any build. */
bool
named_needs(const char *dir, const char *place)
{
	g_autoptr(json_t) record = read_record(dir, NULL);
	const char *prefix =
		json_text_at(json_object_get(record, "build"), "prefix");

	return prefix ? g_str_has_prefix(prefix, place) &&
						strchr("/", prefix[strlen(place)])
				  : has_file(dir, RECORD_FILE);
}

bool
named_is_abandoned(const char *dir)
{
	g_auto(Fd) lock = has_file(dir, CREATING_FILE) ? lock_try(dir) : -1;

	return lock >= 0 && !has_file(dir, RECORD_FILE);
}

json_t *
named_list(void)
{
	g_autofree char *parent = home_peek("clusters");
	g_autoptr(GPtrArray) names = parent ? dir_list(parent) : strlist_new(NULL);
	json_t *list = json_array();

	for (guint i = 0; i < names->len; i++)
	{
		g_autofree char *dir = path_join(parent, names->pdata[i]);
		g_autoptr(Cluster) cluster = cluster_new(dir, NULL, NULL, NULL);
		g_autoptr(json_t) record = read_record(dir, NULL);
		const json_t *facts = json_object_get(record, "build");
		json_t *entry = json_object();

		json_put_text(entry, "name", names->pdata[i]);
		json_put_text(entry, "state",
					  server_pid(cluster) ? "running"
					  : record			  ? "stopped"
										  : "broken");
		json_put_text(entry, "build", json_text_at(facts, "spec"));
		json_put_text(entry, "version", json_text_at(facts, "version"));
		json_object_set(entry, "port",
						json_number_at(record, "port") > 0
							? json_object_get(record, "port")
							: json_null());
		json_put_text(entry, "directory", dir);

		json_array_append_new(list, entry);
	}
	return list;
}

char **
named_env(const Cluster *cluster, char **env)
{
	g_autofree char *passwords = path_join(cluster->dir, PASSWORD_FILE);

	env = g_environ_setenv(cluster_client_env(cluster, env), "PGDATA",
						   cluster->data, TRUE);
	return cluster->tcp ? g_environ_setenv(env, "PGPASSFILE", passwords, TRUE)
						: env;
}
