/*
 * reproduction.c
 *	  The files that repeat a result with nothing but PostgreSQL's programs.
 *
 * run.sh is a list of calls to the functions of config/reproduce.sh.  The
 *result may have been imported, so every word of it is quoted, and a file's
 *name must not lead out of the directory.
 */
#include "result/reproduction.h"

#include <math.h>

#include "cluster/settings.h"
#include "common/console.h"
#include "common/home.h"
#include "common/text.h"
#include "result/text.h"
#include "store/records.h"
#include "workload/work_record.h"

/* The user's files are below this, and the commands run there. */
#define FILES_DIR "files"

typedef struct Reproduction
{
	const char *dir;
	const json_t *work;
	GString *script;
	json_t *confs; /* the name of each configuration file, by its text */
	char *data;	   /* the commands that made the data now in use */
} Reproduction;

static void
reproduction_clear(Reproduction *reproduction)
{
	g_string_free(reproduction->script, TRUE);
	json_decref(reproduction->confs);
	g_free(reproduction->data);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reproduction, reproduction_clear)

static bool
write_file(const char *dir, const char *name, const char *text, GError **error)
{
	g_autofree char *path = path_join(dir, name);
	g_autofree char *parent = g_path_get_dirname(path);

	if (text_matches("(^|/)\\.\\.(/|$)", name))
		return refuse(error, "the result has a file named \"%s\"", name);
	return dir_make(parent, error) && file_overwrite(path, text, error);
}

static void
add_word(GString *line, const char *word)
{
	g_autofree char *quoted = text_shell_word(word ? word : "");

	g_string_append_printf(line, " %s", quoted);
}

G_GNUC_PRINTF(2, 3)
static void
add_printf(GString *line, const char *format, ...)
{
	g_autofree char *word = NULL;
	va_list args;

	va_start(args, format);
	word = g_strdup_vprintf(format, args);
	va_end(args);
	add_word(line, word);
}

static void
add_words(GString *line, const json_t *words)
{
	json_t *word;
	size_t i;

	json_array_foreach(words, i, word)
		add_word(line, json_string_value(word));
}

static void
add_variables(GString *line, const char *option, const json_t *workload)
{
	const char *name;
	json_t *value;

	json_object_foreach(workload_get(workload, variables), name, value)
	{
		add_word(line, option);
		add_printf(line, "%s=%s", name, json_string_value(value));
	}
}

static void
add_psql_files(GString *lines, const json_t *files, const json_t *workload)
{
	json_t *file;
	size_t i;

	json_array_foreach(files, i, file)
	{
		g_string_append(lines, "load");
		add_word(lines, json_string_value(file));
		add_variables(lines, "-v", workload);
		g_string_append_c(lines, '\n');
	}
}

static const json_t *
workload_of(const Reproduction *reproduction, const json_t *cell)
{
	json_t *workload;
	size_t i;

	json_array_foreach(work_get(reproduction->work, workloads), i, workload)
	{
		if (streq(workload_get(workload, name),
				  json_text_at(cell_get(cell, workload), "name")) &&
			streq(workload_get(workload, digest),
				  json_text_at(cell_get(cell, workload), "digest")))
			return workload;
	}
	return NULL;
}

static void
preload(json_t *settings, const char *library)
{
	const char *others = json_text_at(settings, "shared_preload_libraries");
	g_autofree char *list =
		g_strjoin(", ", library, others && *others ? others : NULL, NULL);

	if (!others || !strstr(others, library))
		json_put_text(settings, "shared_preload_libraries", list);
}

/* Returns the name of a configuration file that has a side's settings. */
static const char *
conf_of(const Reproduction *reproduction, const json_t *cell,
		const json_t *side)
{
	g_autoptr(json_t) settings = json_object();
	g_autofree char *text = NULL;
	const char *name;
	json_t *value;

	json_object_set_new(
		settings, "max_connections",
		json_sprintf("%.0f", fmax(100, 2 * cell_get(cell, clients) + 10)));
	json_object_foreach(side_get(side, settings), name, value)
	{
		if (json_is_string(value))
			settings_put(settings, name, json_string_value(value), NULL);
	}
	if (workload_get(workload_of(reproduction, cell), plans_only))
	{
		preload(settings, "pg_stat_statements");
		json_put_text(settings, "pg_stat_statements.track_planning", "on");
	}
	if (json_flag_at(side_get(side, build), "pg_dyno"))
		preload(settings, "pg_dyno");
	text = settings_to_conf(settings);
	if (!json_object_get(reproduction->confs, text))
		json_object_set_new(
			reproduction->confs, text,
			json_sprintf("%zu.conf",
						 json_object_size(reproduction->confs) + 1));
	return json_text_at(reproduction->confs, text);
}

/* Cells that follow each other with the same set-up share their data. */
static void
add_data(Reproduction *reproduction, const json_t *cell, const json_t *side)
{
	const json_t *workload = workload_of(reproduction, cell);
	g_autoptr(GString) lines = g_string_new("new_data");

	add_word(lines, conf_of(reproduction, cell, side));
	add_words(lines, side_get(side, initdb_args));
	if (workload_get(workload, pgbench_tables))
	{
		g_string_append(lines, "\npgbench --initialize --quiet --scale");
		add_word(lines,
				 json_text_at(workload_get(workload, variables), "scale"));
	}
	g_string_append_c(lines, '\n');
	add_psql_files(lines, workload_get(workload, setup), workload);
	if (streq(lines->str, reproduction->data))
		return;
	g_string_append_printf(reproduction->script, "%ssave_data\n", lines->str);
	g_free(reproduction->data);
	reproduction->data = g_strdup(lines->str);
}

static void
add_pgbench(GString *line, const json_t *cell, const json_t *workload)
{
	json_t *script;
	size_t i;

	g_string_append(line, "run_pgbench");
	add_printf(line, "%.0f", cell_get(cell, clients));
	add_printf(line, "--protocol=%s",
			   json_text_at(cell_get(cell, workload), "protocol"));
	if (cell_has(cell, load_transactions))
		add_printf(line, "--transactions=%.0f",
				   cell_get(cell, load_transactions) / cell_get(cell, clients));
	else
		g_string_append(line, workload_get(workload, is_job)
								  ? " --transactions=1"
								  : " --time=\"$DURATION\"");
	add_words(line, workload_get(workload, pgbench_options));
	add_variables(line, "-D", workload);
	json_array_foreach(workload_get(workload, scripts), i, script)
	{
		const char *builtin = json_text_at(script, "builtin");

		add_printf(line, "--%s=%s@%.0f", builtin ? "builtin" : "file",
				   builtin ? builtin : json_text_at(script, "file"),
				   json_number_at(script, "weight"));
	}
}

static void
add_work(GString *lines, const json_t *cell, const json_t *workload)
{
	json_t *script;
	size_t i;

	if (workload_get(workload, program))
	{
		g_string_append(lines, "run_program");
		add_words(lines, workload_get(workload, program));
	}
	else if (!workload_get(workload, copies))
		add_pgbench(lines, cell, workload);
	else
	{
		g_string_append(lines, "run_psql");
		add_variables(lines, "-v", workload);
		json_array_foreach(workload_get(workload, scripts), i, script)
			add_printf(lines, "--file=%s", json_text_at(script, "file"));
	}
	g_string_append_c(lines, '\n');
}

static void
add_cell(Reproduction *reproduction, const json_t *cell, const json_t *side)
{
	const json_t *workload = workload_of(reproduction, cell);
	const json_t *options =
		json_object_get(cell_get(cell, workload), "options");
	const char *standby = json_text_at(options, "standby");
	const char *stage = text_matches("^(recovery|replay|decoding|apply)\\z",
									 cell_get(cell, timed))
							? cell_get(cell, timed)
							: NULL;
	GString *script = reproduction->script;

	add_data(reproduction, cell, side);
	g_string_append(script, "begin");
	add_word(script, cell_has(cell, subject) ? cell_get(cell, subject)
											 : cell_get(cell, label));
	add_word(script, conf_of(reproduction, cell, side));
	g_string_append_c(script, '\n');
	add_psql_files(script, workload_get(workload, before), workload);
	if (text_matches("(?i)^a?sync", standby))
		g_string_append_printf(script, "start_standby %s\n",
							   text_matches("(?i)^a", standby) ? "async"
															   : "sync");
	if (stage)
		g_string_append_printf(script, "prepare_%s\n", stage);
	if (workload_get(workload, plans_only))
		g_string_append(script, "prepare_planning\n");
	add_work(script, cell, workload);
	if (stage)
		g_string_append_printf(script, "time_%s\n", stage);
	if (workload_get(workload, plans_only))
		g_string_append(script, "time_planning\n");
}

/*
 * The cells that the SPEC at "number" is measured in.  A bisect repeats one
 * cell, and validate --each repeats them all for parts of the series.
 */
static json_t *
cells_of(const Reproduction *reproduction, const json_t *result, int number)
{
	json_t *cells = json_array();
	g_autoptr(json_t) seen = json_object();
	json_t *cell;
	size_t i;

	json_array_foreach(result_get(result, cells), i, cell)
	{
		const char *label = cell_get(cell, label);
		double rival = fmax(cell_get(cell, rival), 1);

		if (!label || !workload_of(reproduction, cell) ||
			rival != MAX(number, 1) || json_object_get(seen, label) ||
			json_array_size(cell_get(cell, sides)) <= (number > 0) ||
			(streq(result_get(result, kind), "validate") &&
			 text_matches("^#\\d+: ", label)))
			continue;
		json_put_flag(seen, label, true);
		json_array_append(cells, cell);
	}
	return cells;
}

/* Returns the number of builds that the script takes. */
static int
add_sides(Reproduction *reproduction, const json_t *result)
{
	for (int number = 0;; number++)
	{
		g_autoptr(json_t) cells = cells_of(reproduction, result, number);
		const json_t *names = cell_get(json_array_get(cells, 0), names);
		json_t *cell;
		size_t i;

		if (json_array_size(cells) == 0)
			return number;
		g_string_append(reproduction->script, "\nuse_build");
		add_word(reproduction->script,
				 names ? json_string_value(json_array_get(names, number > 0))
				 : number == 0 ? "A"
							   : "B");
		g_string_append_printf(reproduction->script, " \"${%d}\"\n",
							   number + 1);
		g_clear_pointer(&reproduction->data, g_free);
		json_array_foreach(cells, i, cell)
			add_cell(reproduction, cell,
					 json_array_get(cell_get(cell, sides), number > 0));
	}
}

static bool
write_work_files(const Reproduction *reproduction, GString *checks,
				 GError **error)
{
	g_autofree char *dir = path_join(reproduction->dir, FILES_DIR);
	const char *name;
	json_t *file;

	if (!dir_make(dir, error))
		return false;
	json_object_foreach(work_get(reproduction->work, files), name, file)
	{
		if (file_get(file, text))
		{
			if (!write_file(dir, name, file_get(file, text), error))
				return false;
			continue;
		}
		console_warn(
			"the result does not hold \"%s\", which is large or is not "
			"text; copy it into \"%s\"",
			name, dir);
		g_string_append(checks, "need");
		add_word(checks, name);
		g_string_append_c(checks, '\n');
	}
	return true;
}

static bool
write_scripts(const Reproduction *reproduction, int builds, const char *checks,
			  GError **error)
{
	g_autofree char *shipped = shipped_path("config/reproduce.sh");
	g_autofree char *functions = NULL;
	g_autofree char *script = g_strdup_printf(
		"#!/bin/sh\n"
		"# Usage: sh run.sh BINDIR...\n"
		"# Give the bin directory of each build in report.txt, in that order.\n"
		". \"$(dirname \"$0\")/functions.sh\"\n"
		"expect_builds %d \"$@\"\n%s%s",
		builds, checks, reproduction->script->str);
	const char *text;
	json_t *name;

	json_object_foreach(reproduction->confs, text, name)
	{
		if (!write_file(reproduction->dir, json_string_value(name), text,
						error))
			return false;
	}
	return g_file_get_contents(shipped, &functions, NULL, error) &&
		   write_file(reproduction->dir, "functions.sh", functions, error) &&
		   write_file(reproduction->dir, "run.sh", script, error);
}

bool
reproduction_write(const json_t *result, const json_t *document,
				   const char *dir, GError **error)
{
	g_auto(Reproduction) reproduction = {
		.dir = dir,
		.work = json_object_get(result_get(result, plan), "work"),
		.script = g_string_new(NULL),
		.confs = json_object()};
	g_autoptr(GPtrArray) present = dir_list(dir);
	g_autoptr(GString) checks = g_string_new(NULL);
	g_autofree char *report = NULL;
	int builds;

	if ((builds = add_sides(&reproduction, result)) == 0)
		return refuse(error, "%s has no scripts to reproduce",
					  result_get(result, id)) ||
			   error_hint(error, "they are kept by run, compare, bisect and "
								 "validate; if an earlier pgdyno made this "
								 "result, run its command again");
	if (present->len > 0)
		return refuse(error, "the directory \"%s\" is not empty", dir) ||
			   error_hint(error, "name a new one");
	report = report_text(document, WRITER_FILE);
	return write_work_files(&reproduction, checks, error) &&
		   write_scripts(&reproduction, builds, checks->str, error) &&
		   write_file(dir, "report.txt", report, error);
}
