/*
 * prerequisites.c
 *	  The earlier statements that one statement of a regression test needs.
 *
 * Objects are told by their names alone, whatever their kind or schema.  That
 * is only a guess, and the caller finds out whether it was right by running the
 * result.  All of a test up to the statement would be surer, but is too long
 * for a mail, and has parts that are meant to fail.
 */
#include "validate/prerequisites.h"

#include "common/json.h"
#include "common/text.h"

#define NAME "(?:ONLY\\s+)?(?:\\w+\\.)?\"?(\\w+)"

/* What comes between CREATE, ALTER or DROP and the name */
#define KIND                                                                   \
	"\\s+(?:(?:OR|REPLACE|GLOBAL|LOCAL|TEMP|TEMPORARY|UNLOGGED|UNIQUE|"        \
	"MATERIALIZED|RECURSIVE|FOREIGN|DATA|CONSTRAINT|DEFAULT|TEXT|SEARCH|"      \
	"EVENT|ACCESS|OPERATOR)\\s+)*+\\w+\\s+(?:CONCURRENTLY\\s+)?+"              \
	"(?:IF\\s+(?:NOT\\s+)?EXISTS\\s+)?+"

#define CREATED                                                                \
	"(?is)^(?:CREATE" KIND "(?!ON\\s)|ALTER\\s.*\\sRENAME\\s+TO\\s+|"          \
	"SELECT\\s.*\\sINTO\\s+(?:TABLE\\s+)?)" NAME

#define DROPPED                                                                \
	"(?is)^DROP" KIND "([\\w\\s,.\"]*?)(?:\\sON\\s|\\sUSING\\s|\\(|$)"

/* The table that an index, a partition or the like belongs to */
#define PARENT                                                                 \
	"(?is)^CREATE\\s+(?:\\w+\\s+){0,3}?(?:(?:INDEX|TRIGGER|POLICY)\\b.*?"      \
	"\\sON\\s+|"                                                               \
	"RULE\\s.*?\\sTO\\s+|STATISTICS\\s.*\\sFROM\\s+|"                          \
	"TABLE\\s.*?\\b(?:PARTITION\\s+OF\\s+|INHERITS\\s*\\(\\s*))" NAME

#define CHANGED                                                                \
	"(?is)^(?:ALTER" KIND                                                      \
	"|(?:INSERT\\s+INTO|UPDATE|DELETE\\s+FROM|MERGE\\s+INTO|"                  \
	"TRUNCATE(?:\\s+TABLE)?|COPY(?=[^']*\\sFROM\\s)|REFRESH\\s+"               \
	"MATERIALIZED\\s+VIEW|"                                                    \
	"(?:VACUUM|ANALYZE)(?:\\s*\\(.*?\\)|\\s+(?:FULL|FREEZE|ANALYZE))*)\\s+"    \
	")" NAME

/*
 * Where a name is likely to be an object's.  Other tests leave objects behind
 * whose names this one uses for columns, or as data.
 */
#define OBJECT_PLACES                                                          \
	"(?i)(\\b(?:FROM|JOIN|INTO|UPDATE|TABLE|REFERENCES|LIKE|OF|ANALYZE|"       \
	"VACUUM|COPY|LOCK)\\s[\\w\\s,.]+|"                                         \
	"\\b(?:ON|INHERITS)[\\s(]+\\w+|::\\w+|\\w+(?=[.(]|'::reg)|(?<=[\\w\"] "    \
	")\\w+(?=\\s*[,)]))"

/* Nor are names shared that are shorter, or are quoted, such as "integer". */
#define SHORTEST_SHARED_NAME 3

/* Without these, all objects are simply made in one schema, by one role. */
#define IGNORED_SETTINGS                                                       \
	"^(search_path|role|authorization|transaction|constraints|client_min_"     \
	"messages)$"

static char *
capture_name(const char *pattern, const char *text)
{
	g_autofree char *name = text_capture(pattern, text);

	return name ? g_ascii_strdown(name, -1) : NULL;
}

static char **
words_of(const char *text)
{
	g_autofree char *lower = g_ascii_strdown(text, -1);

	return text_capture_all("([a-z_]\\w*)", lower);
}

static void
drop_object(json_t *objects, const char *name)
{
	g_autoptr(json_t) object = json_incref(json_object_get(objects, name));
	json_t *child;
	size_t i;

	json_object_del(objects, name);
	json_array_foreach(json_object_get(object, "children"), i, child)
		drop_object(objects, json_string_value(child));
}

/* Another test may have a temporary table of the same name. */
static json_t *
object_for(const json_t *objects, const char *name, const char *test,
		   bool of_any_test)
{
	json_t *object = name ? json_object_get(objects, name) : NULL;

	return of_any_test || streq(json_text_at(object, "test"), test) ? object
																	: NULL;
}

static void
note_drop(json_t *objects, const LoggedStatement *statement, bool is_own)
{
	g_autofree char *list = text_capture(DROPPED, statement->text);
	g_auto(GStrv) names = words_of(list ? list : "");

	for (char **name = names; *name; name++)
		if (object_for(objects, *name, statement->test, is_own))
			drop_object(objects, *name);
}

static json_t *
note_creation(json_t *objects, const char *name,
			  const LoggedStatement *statement, bool is_own)
{
	json_t *object = object_for(objects, name, statement->test, false);

	if (object || (!is_own && (json_object_get(objects, name) ||
							   strlen(name) < SHORTEST_SHARED_NAME ||
							   text_matches("(?i)^CREATE(\\s+TEMP|" KIND "\")",
											statement->text))))
		return object;
	object = json_pack("{s:s}", "test", statement->test);
	json_object_set_new(objects, name, object);
	return object;
}

/*
 * Each of "objects" has the "test" that made it, the positions of its
 * "statements", and the names of its "children".
 */
static void
note_statement(json_t *objects, const LoggedStatement *statement,
			   guint position, bool is_own)
{
	const char *text = statement->text;
	g_autofree char *name = capture_name(CREATED, text);
	g_autofree char *parent_name = capture_name(PARENT, text);
	g_autofree char *changed_name = capture_name(CHANGED, text);
	json_t *created =
		name ? note_creation(objects, name, statement, is_own) : NULL;
	json_t *changed =
		object_for(objects, changed_name, statement->test, is_own);

	/* The tables that all tests share get their indexes in a test of its own.
	 */
	json_t *parent = object_for(
		objects, parent_name, statement->test,
		is_own ||
			(name && text_matches("(?i)^CREATE\\s+(UNIQUE\\s+)?INDEX", text)));

	note_drop(objects, statement, is_own);
	if (created)
		json_append_at(created, "statements", json_integer(position));
	if (changed)
		json_append_at(changed, "statements", json_integer(position));
	if (parent && created)
		json_append_at(parent, "children", json_string(name));
	else if (parent && !name)
		json_append_at(parent, "statements", json_integer(position));
}

/* Takes the object out of "objects", so that it is visited once. */
static void
need_object(json_t *objects, const char *name, GArray *needed)
{
	g_autoptr(json_t) object = json_incref(json_object_get(objects, name));
	json_t *item;
	size_t i;

	json_object_del(objects, name);
	json_array_foreach(json_object_get(object, "statements"), i, item)
		g_array_append_vals(needed, &(guint){json_integer_value(item)}, 1);
	json_array_foreach(json_object_get(object, "children"), i, item)
		need_object(objects, json_string_value(item), needed);
}

static void
need_named(json_t *objects, const LoggedStatement *statement, GArray *needed)
{
	g_auto(GStrv) places = text_capture_all(OBJECT_PLACES, statement->text);
	g_autofree char *joined = g_strjoinv(" ", places);
	g_auto(GStrv) likely = words_of(joined);
	g_auto(GStrv) words = words_of(statement->text);

	for (char **word = words; *word; word++)
		if (object_for(objects, *word, statement->test,
					   g_strv_contains((const char *const *) likely, *word)))
			need_object(objects, *word, needed);
}

GPtrArray *
prerequisites_objects(const GPtrArray *statements, guint position)
{
	const LoggedStatement *wanted = statements->pdata[position];
	g_autoptr(json_t) objects = json_object();
	g_autoptr(GArray) needed = g_array_new(FALSE, FALSE, sizeof(guint));
	g_autofree bool *is_needed = g_new0(bool, position + 1);
	GPtrArray *found = g_ptr_array_new();

	g_array_append_val(needed, position);
	for (guint i = 0; i < position; i++)
	{
		const LoggedStatement *statement = statements->pdata[i];

		if (statement->undone_at < position)
			continue;
		note_statement(objects, statement, i,
					   streq(statement->test, wanted->test));

		/* An extension's objects have no statements of their own. */
		if (text_matches("(?i)^CREATE\\s+EXTENSION\\s", statement->text))
			g_array_append_val(needed, i);
	}
	for (guint i = 0; i < needed->len; i++)
	{
		guint at = g_array_index(needed, guint, i);

		is_needed[at] = true;
		need_named(objects, statements->pdata[at], needed);
	}
	for (guint i = 0; i < position; i++)
		if (is_needed[i])
			g_ptr_array_add(found, statements->pdata[i]);
	return found;
}

GPtrArray *
prerequisites_settings(const GPtrArray *statements, guint position)
{
	const LoggedStatement *wanted = statements->pdata[position];
	g_autoptr(json_t) seen = json_object();
	GPtrArray *found = g_ptr_array_new();

	for (guint i = position; i-- > 0 && !json_flag_at(seen, "all");)
	{
		LoggedStatement *statement = statements->pdata[i];
		g_autofree char *name =
			statement->undone_at > position &&
					streq(statement->test, wanted->test)
				? capture_name(
					  "(?i)^(?:RE)?SET\\s+(?:LOCAL\\s+|SESSION\\s+)?([\\w.]+)",
					  statement->text)
				: NULL;

		if (!name || json_flag_at(seen, name) ||
			text_matches(IGNORED_SETTINGS, name))
			continue;
		json_put_flag(seen, name, true);
		if (text_matches("(?i)^SET", statement->text))
			g_ptr_array_insert(found, 0, statement);
	}
	return found;
}
