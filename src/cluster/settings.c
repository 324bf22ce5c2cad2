/*
 * settings.c
 *	  Server settings: checking them, writing them and reading them back.
 *
 * A server accepts any name with a dot in it, and quietly cuts a ring down to
 * size.  Either would have us measure something other than what was asked.
 */
#include "cluster/settings.h"

#include "common/console.h"
#include "common/json.h"
#include "common/text.h"

/* These keep a cluster private and in its own directory. */
static const char *const reserved[] = {"config_file",
									   "data_directory",
									   "external_pid_file",
									   "hba_file",
									   "ident_file",
									   "include",
									   "include_dir",
									   "include_if_exists",
									   "listen_addresses",
									   "port",
									   "unix_socket_directories",
									   "unix_socket_group",
									   "unix_socket_permissions",
									   NULL};

bool
settings_put(json_t *settings, const char *name, const char *value,
			 GError **error)
{
	g_autofree char *key = g_strstrip(g_ascii_strdown(name, -1));
	g_autofree char *text = g_strstrip(text_recode(value));
	size_t length = strlen(text);

	if (!text_matches("^[a-z_][a-z0-9_]*(\\.[a-z_][a-z0-9_]*)?$", key))
		return refuse(error, "\"%s\" is not the name of a setting", name);
	if (g_strv_contains(reserved, key))
		return refuse(error, "pgdyno sets \"%s\" itself", key) ||
			   error_hint(
				   error,
				   "for a cluster that listens on TCP, use cluster create "
				   "--port");

	/* As copied from postgresql.conf */
	if (length >= 2 && text[0] == '\'' && text[length - 1] == '\'')
	{
		g_autoptr(GString) inner =
			g_string_new_len(text + 1, (gssize) length - 2);

		g_string_replace(inner, "''", "'", 0);
		json_put_text(settings, key, inner->str);
	}
	else
		json_put_text(settings, key, text);
	return true;
}

bool
settings_parse(json_t *settings, char **assignments, GError **error)
{
	for (; assignments && *assignments; assignments++)
	{
		g_auto(GStrv) parts = g_strsplit(*assignments, "=", 2);

		if (g_strv_length(parts) != 2)
			return refuse(error, "the setting \"%s\" has no value",
						  *assignments) ||
				   error_hint(error,
							  "write NAME=VALUE, as in shared_buffers=1GB");
		if (!settings_put(settings, parts[0], parts[1], error))
			return false;
	}
	return true;
}

bool
settings_merge(json_t *settings, json_t *more, GError **error)
{
	const char *name;
	json_t *value;

	json_object_foreach(more, name, value)
	{
		if (!settings_put(settings, name, json_string_value(value), error))
			return false;
	}
	return true;
}

char *
settings_to_conf(json_t *settings)
{
	GString *conf = g_string_new("# Written by pgdyno at every start.\n");
	const char *name;
	json_t *value;

	json_object_foreach(settings, name, value)
	{
		g_autoptr(GString) quoted = g_string_new(json_string_value(value));

		g_string_replace(quoted, "\\", "\\\\", 0);
		g_string_replace(quoted, "'", "''", 0);
		g_string_replace(quoted, "\n", "\\n", 0);
		g_string_append_printf(conf, "%s = '%s'\n", name, quoted->str);
	}
	return g_string_free(conf, FALSE);
}

#define NO_SUCH_SETTING "the build \"%s\" has no setting \"%s\""

bool
settings_refuse_unknown(const Build *build, const char *name, GError **error)
{
	g_autofree char *table =
		build_ask(build, "postgres", ARGV("--describe-config"));
	g_auto(GStrv) lines = g_strsplit(table ? table : "", "\n", -1);
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	for (int i = 0; lines[i]; i++)
	{
		lines[i][strcspn(lines[i], "\t")] = '\0';
		g_ptr_array_add(names, lines[i]);
	}
	return refuse(error, NO_SUCH_SETTING, build->spec, name) ||
		   text_suggest(error, name, strlist_vector(names), NULL);
}

static bool
refuse_unknown(const char *name, json_t *known, const Build *build,
			   GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	json_t *row;
	size_t i;

	if (g_str_has_prefix(name, "dyno.") && !build->has_dyno)
		return refuse(error,
					  "the build \"%s\" has no pg_dyno, and would ignore "
					  "\"%s\"",
					  build->spec, name) ||
			   error_hint(error, "use the build dyno");

	json_array_foreach(known, i, row)
		g_ptr_array_add(names, (char *) json_text_at(row, "name"));
	refuse(error, NO_SUCH_SETTING, build->spec, name);
	if (g_str_has_prefix(name, "dyno."))
		error_hint(error, "a build that lacks one of pgdyno's hooks lacks its "
						  "settings too; see the view pg_dyno_hooks");
	return text_suggest(error, name, strlist_vector(names),
						"if a module defines it, add that module to "
						"shared_preload_libraries");
}

/* Trying the value again has the server say what is wrong with it. */
static bool
refuse_value(const char *name, const char *value, PGconn *conn, GError **error)
{
	g_autoptr(GError) reason = NULL;

	json_decref(sql_rows(conn, "SELECT set_config($1, $2, true)",
						 ARGV(name, value), &reason));
	refuse(error, "the server did not take %s=%s", name, value);
	return error_caused_by(error, reason);
}

static json_t *
find_row(json_t *known, const char *name)
{
	json_t *row;
	size_t i;

	json_array_foreach(known, i, row)
	{
		if (streq(json_text_at(row, "name"), name))
			return row;
	}
	return NULL;
}

static bool
verify_rings(PGconn *conn, GError **error)
{
	g_autoptr(json_t) rows =
		sql_rows(conn,
				 "SELECT ring, requested_bytes, effective_bytes"
				 "  FROM public.pg_dyno_rings WHERE capped"
				 " ORDER BY requested_bytes DESC",
				 NULL, error);
	const json_t *ring = json_array_get(rows, 0);
	g_autofree char *requested = NULL;
	g_autofree char *effective = NULL;

	if (!ring)
		return rows != NULL;
	requested = text_bytes(json_number_at(ring, "requested_bytes"));
	effective = text_bytes(json_number_at(ring, "effective_bytes"));
	return refuse(error,
				  "%s ring of %s does not fit: PostgreSQL caps a ring at "
				  "shared_buffers / 8 (%s)",
				  json_text_at(ring, "ring"), requested, effective) ||
		   error_hint(error, "add --set shared_buffers=%" G_GINT64_FORMAT "MB",
					  ((gint64) json_number_at(ring, "requested_bytes") * 8 +
					   0xfffff) >>
						  20);
}

bool
settings_verify(json_t *settings, const Build *build, PGconn *conn, bool strict,
				GError **error)
{
	g_autoptr(json_t) known = sql_rows(
		conn,
		"SELECT lower(name) AS name, source,"
		"       CASE WHEN source IN ('global', 'database', 'user',"
		"                            'database user') THEN source || ' level'"
		"            WHEN sourcefile NOT LIKE '%/" SETTINGS_FILE "'"
		"            THEN sourcefile END AS overridden_at"
		"  FROM pg_settings",
		NULL, error);
	bool sizes_a_ring = false;
	const char *name;
	json_t *value;

	if (!known)
		return false;
	json_object_foreach(settings, name, value)
	{
		const json_t *row = find_row(known, name);
		const char *place = json_text_at(row, "overridden_at");

		if (!row)
			return refuse_unknown(name, known, build, error);

		/* A module only warns of a bad value, and keeps its default. */
		if (strchr(name, '.') && streq(json_text_at(row, "source"), "default"))
			return refuse_value(name, json_string_value(value), conn, error);
		if (place && strict)
			return refuse(error, "\"%s\" is overridden at %s", name, place) ||
				   error_hint(error, "set it in one place only");
		if (place)
			console_warn("\"%s\" is overridden at %s", name, place);
		sizes_a_ring |= g_str_has_prefix(name, "dyno.ring_");
	}
	return !sizes_a_ring || verify_rings(conn, error);
}

json_t *
settings_in_effect(PGconn *conn, GError **error)
{
	g_autoptr(json_t) rows = sql_rows(
		conn,
		"SELECT lower(name) AS name, current_setting(name) AS value"
		"  FROM pg_settings"
		" WHERE category <> 'File Locations'"
		"   AND name NOT IN ('unix_socket_directories', 'application_name')",
		NULL, error);
	json_t *settings = rows ? json_object() : NULL;
	json_t *row;
	size_t i;

	json_array_foreach(rows, i, row)
		json_put_text(settings, json_text_at(row, "name"),
					  json_text_at(row, "value"));
	return settings;
}
