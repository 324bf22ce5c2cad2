/*
 * hooks.c
 *	  Asking a server which of pg_dyno's hooks it lacks.
 */
#include "cluster/hooks.h"

#include "common/json.h"

/* Under 1.0, anyone could have made an object of the name that we then use. */
bool
hooks_find_schema(PGconn *conn, char **schema, GError **error)
{
	g_autoptr(json_t) rows = sql_rows(
		conn,
		"SELECT extnamespace::regnamespace::text AS schema FROM pg_extension"
		" WHERE extname = 'pg_dyno' AND extversion <> '1.0'"
		"   AND has_schema_privilege(extnamespace, 'usage')"
		"   AND EXISTS (SELECT FROM pg_settings WHERE name LIKE 'dyno.%')",
		NULL, error);

	*schema = g_strdup(json_text_at(json_array_get(rows, 0), "schema"));
	return rows != NULL;
}

json_t *
hooks_missing(PGconn *conn, GError **error)
{
	g_autofree char *schema = NULL;
	g_autofree char *query = NULL;
	g_autoptr(json_t) rows = NULL;

	if (!hooks_find_schema(conn, &schema, error))
		return NULL;
	if (!schema)
		return json_object();
	query = g_strconcat("SELECT coalesce(json_object_agg(hook, purpose), '{}')"
						"         AS missing FROM ",
						schema, ".pg_dyno_hooks WHERE NOT present", NULL);
	rows = sql_rows(conn, query, NULL, error);
	return json_incref(json_object_get(json_array_get(rows, 0), "missing"));
}

bool
hooks_have(const json_t *missing, const char *const *names)
{
	while (*names && !json_object_get(missing, *names))
		names++;
	return !*names;
}
