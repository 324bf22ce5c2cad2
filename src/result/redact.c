/*
 * redact.c
 *	  Taking local paths and the names of hosts out of what a report shows.
 *
 * A path below the command's directory becomes relative, so that the commands
 * in a report still run from there.  Any other keeps just enough of its end to
 * tell it from the rest.  The user's own scripts are never changed.
 */
#include "result/redact.h"

#include "common/text.h"
#include "store/records.h"
#include "workload/work_record.h"

/* These say nothing about the user. */
#define SYSTEM_DIRS "(usr|bin|sbin|lib|lib64|etc|dev|proc|sys)/"

/* The directories of a path that stands in other text */
#define EMBEDDED_DIRS                                                          \
	"(?:^|(?<=[\\s\"'=:,(+])|(?<=[\\s\"'=]-[ILB]))/(?!" SYSTEM_DIRS ")"        \
	"(?:[\\w.+@~\\x80-\\xff-]+/)+"

#define HOST_WORD "HOST"

typedef struct Redactor
{
	const char *directory; /* of the command, or NULL */
	json_t *paths;		   /* what each known path is replaced by */
	GPtrArray *longest_first;
	json_t *hosts; /* likewise */
	GRegex *embedded;
} Redactor;

static void
redactor_clear(Redactor *redactor)
{
	json_decref(redactor->paths);
	g_ptr_array_unref(redactor->longest_first);
	json_decref(redactor->hosts);
	g_regex_unref(redactor->embedded);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Redactor, redactor_clear)

static bool
is_among(const char *key, const char *const *keys)
{
	return key && g_strv_contains(keys, key);
}

/* Samples have no text to show.  The rest is SQL or C, which must stay exact.
 */
static bool
is_left_alone(const char *key)
{
	return is_among(key, ARGV("samples", "evidence", "files", "plans", "diff",
							  "only_a", "only_b", "lines", "setup_sql",
							  "query_sql", "plan_diff", "leads"));
}

/* "previous" is the word before it in a command, or NULL. */
static bool
is_sql(const char *previous, const json_t *word)
{
	return json_is_string(word) &&
		   (streq(previous, "-c") || streq(previous, "--query") ||
			g_str_has_prefix(json_string_value(word), "--query="));
}

static const char *
word_before(const json_t *words, size_t i)
{
	return i > 0 ? json_string_value(json_array_get(words, i - 1)) : NULL;
}

/* Only a word of a command is known to be one path, even if it has spaces. */
static void
note_word(Redactor *redactor, const char *word)
{
	g_autofree char *path =
		text_capture("^(?:[^\\s/]*[=+])?(/(?!" SYSTEM_DIRS ")[^\\n]*?[^/\\n])/*"
					 "(?:[+,]/.*|@[\\w.^~-]*)?\\z",
					 word);

	if (path && strchr(path + 1, '/'))
		json_put_flag(redactor->paths, path, true);
}

static void
note_host(Redactor *redactor, const char *host)
{
	size_t count = json_object_size(redactor->hosts);

	if (host && !json_object_get(redactor->hosts, host))
		json_object_set_new(redactor->hosts, host,
							count == 0
								? json_string(HOST_WORD)
								: json_sprintf(HOST_WORD "%zu", count + 1));
}

static void
collect(Redactor *redactor, const char *key, json_t *value)
{
	const char *name;
	json_t *child;
	size_t i;

	if (is_left_alone(key))
		return;
	if (is_among(key, ARGV("host", "node")))
		note_host(redactor, json_string_value(value));
	else if (json_is_string(value) &&
			 is_among(key, ARGV("command", "compare_options", "spec", "repo",
								"good", "bad")))
		note_word(redactor, json_string_value(value));
	json_object_foreach(value, name, child)
		collect(redactor, name, child);
	json_array_foreach(value, i, child)
	{
		if (!is_sql(word_before(value, i), child))
			collect(redactor, key, child);
	}
}

static bool
ends_another(const Redactor *redactor, const char *path, const char *end)
{
	for (guint i = 0; i < redactor->longest_first->len; i++)
		if (!streq(redactor->longest_first->pdata[i], path) &&
			g_str_has_suffix(redactor->longest_first->pdata[i], end))
			return true;
	return false;
}

static char *
shorten(const Redactor *redactor, const char *path)
{
	size_t length = redactor->directory ? strlen(redactor->directory) : 0;
	const char *end = strrchr(path, '/');

	if (length > 1 && strncmp(path, redactor->directory, length) == 0 &&
		(!path[length] || path[length] == '/'))
		return g_strconcat(".", path + length, NULL);
	while (end > path && ends_another(redactor, path, end))
		end = memrchr(path, '/', end - path);
	return g_strdup(end + 1);
}

static int
compare_lengths(const void *a, const void *b)
{
	return (int) strlen(*(char *const *) b) - (int) strlen(*(char *const *) a);
}

static void
choose_replacements(Redactor *redactor)
{
	const char *path;
	json_t *unused;

	json_object_foreach(redactor->paths, path, unused)
		strlist_add(redactor->longest_first, ARGV(path));
	g_ptr_array_sort(redactor->longest_first, compare_lengths);
	for (guint i = 0; i < redactor->longest_first->len; i++)
	{
		g_autofree char *brief =
			shorten(redactor, path = redactor->longest_first->pdata[i]);

		json_put_text(redactor->paths, path, brief);
	}
}

static void
replace_matches(GString *text, const GRegex *regex, const char *replacement)
{
	g_autofree char *replaced =
		g_regex_replace_literal(regex, text->str, -1, 0, replacement, 0, NULL);

	g_string_assign(text, replaced ? replaced : "");
}

/* A host may be named like a workload, so only messages are searched for it. */
static void
replace_hosts(const Redactor *redactor, const char *key, const char *previous,
			  GString *text)
{
	const char *host;
	json_t *word;

	if (!streq(previous, "--host") && !g_str_has_prefix(text->str, "--host=") &&
		!is_among(key, ARGV("node", "error", "incidents", "text", "notes")))
		return;
	json_object_foreach(redactor->hosts, host, word)
	{
		g_autofree char *escaped = g_regex_escape_string(host, -1);
		g_autofree char *pattern =
			g_strconcat("(?<![\\w-])", escaped, "(?![\\w-])", NULL);
		g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);

		if (regex)
			replace_matches(text, regex, json_string_value(word));
	}
}

static char *
redact_text(const Redactor *redactor, const char *key, const char *previous,
			const char *given)
{
	GString *text = g_string_new(given);

	replace_hosts(redactor, key, previous, text);
	if (!strchr(given, '/'))
		return g_string_free(text, FALSE);
	for (guint i = 0; i < redactor->longest_first->len; i++)
		g_string_replace(
			text, redactor->longest_first->pdata[i],
			json_text_at(redactor->paths, redactor->longest_first->pdata[i]),
			0);

	/* These may be made of SQL, in which an XPath looks like a file's path. */
	if (!is_among(key, ARGV("label", "subject", "name", "workload")))
		replace_matches(text, redactor->embedded, "");
	return g_string_free(text, FALSE);
}

static json_t *
redact_value(const Redactor *redactor, const char *key, const char *previous,
			 json_t *value)
{
	g_autofree char *text = NULL;
	const char *name;
	json_t *child;
	json_t *copy;
	size_t i;

	if (is_left_alone(key) || is_sql(previous, value))
		return json_incref(value);
	if (json_is_string(value))
		return json_string(text = redact_text(redactor, key, previous,
											  json_string_value(value)));
	if (!json_is_object(value) && !json_is_array(value))
		return json_incref(value);
	copy = json_is_array(value) ? json_array() : json_object();
	json_array_foreach(value, i, child)
		json_array_append_new(
			copy, redact_value(redactor, key, word_before(value, i), child));
	json_object_foreach(value, name, child)
	{
		/* A bisect has objects whose keys are SPECs. */
		g_autofree char *brief = redact_text(redactor, NULL, NULL, name);

		if (!is_among(name, ARGV("host", "kernel_command_line", "prefix")))
			json_object_set_new(copy, brief,
								redact_value(redactor, name, NULL, child));
	}
	return copy;
}

json_t *
redact(const json_t *result, const json_t *value)
{
	const json_t *work = json_object_get(result_get(result, plan), "work");
	g_auto(Redactor) redactor = {
		.directory = work_get(work, directory),
		.paths = json_object(),
		.longest_first = strlist_new(NULL),
		.hosts = json_object(),
		.embedded = g_regex_new(EMBEDDED_DIRS, G_REGEX_RAW, 0, NULL)};

	collect(&redactor, NULL, (json_t *) result);
	choose_replacements(&redactor);
	return redact_value(&redactor, NULL, NULL, (json_t *) value);
}
