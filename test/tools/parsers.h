/*
 * parsers.h
 *	  Every parser of ours, as the fuzzer and the unit tests drive it.
 *
 * Each takes a file of any quality, and says whether anything could be made of
 * it.  test/fuzz/NAME has its seeds, and the inputs that once broke it.
 */
#ifndef PARSERS_H
#define PARSERS_H

#include "build/autoconf.h"
#include "build/contender.h"
#include "collect/callgrind.h"
#include "collect/calltree.h"
#include "collect/os_stats.h"
#include "collect/server_log.h"
#include "common/command.h"
#include "common/json.h"
#include "common/process.h"
#include "common/text.h"
#include "driver/pgbench.h"
#include "exercise.h"
#include "explain/plan_diff.h"
#include "measure/count_diff.h"
#include "patch/choice.h"
#include "patch/diff.h"
#include "patch/unpack.h"
#include "remote/lines.h"
#include "remote/serialize.h"
#include "remote/slurm.h"
#include "replay/estimate.h"
#include "replay/findings.h"
#include "report/chart.h"
#include "report/flame.h"
#include "result/csv.h"
#include "result/document.h"
#include "result/html.h"
#include "result/redact.h"
#include "result/text.h"
#include "search/cuts.h"
#include "search/grammar.h"
#include "search/setup_cuts.h"
#include "search/tokens.h"
#include "source/c_merge.h"
#include "source/debian.h"
#include "source/hunks.h"
#include "store/export.h"
#include "validate/c_source.h"
#include "validate/check_output.h"
#include "validate/conditionals.h"
#include "validate/dependencies.h"
#include "validate/diagnostics.h"
#include "validate/disassembly.h"
#include "validate/meson_tests.h"
#include "validate/prerequisites.h"
#include "validate/statement_workload.h"
#include "workload/dump_errors.h"
#include "workload/dump_filter.h"
#include "workload/workload_read.h"

static bool
parse_script(const char *path)
{
	g_autofree char *text = text_read(path, TEXT_FILE_LIMIT_MB, NULL);

	return text && exercise(text);
}

/* Its outline must not depend on the pieces that it comes in. */
static bool
parse_setup(const char *path)
{
	g_autoptr(GBytes) bytes = file_read(path, TEXT_FILE_LIMIT_MB, NULL);
	gsize size;
	const char *data = g_bytes_get_data(bytes, &size);
	g_autoptr(Outline) whole = outline_new();
	g_autoptr(Outline) pieces = outline_new();
	g_autoptr(DumpErrors) errors = dump_errors_new(path);
	g_autofree char *text = file_peek(path);
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

	if (size > 0)
		outline_feed(whole, data, size);
	for (gsize at = 0; at < size; at += 3)
		outline_feed(pieces, data + at, MIN(3, size - at));
	outline_feed(whole, NULL, 0);
	outline_feed(pieces, NULL, 0);
	g_assert_cmpuint(whole->references->len, ==, pieces->references->len);
	g_assert_true(json_equal(whole->variables, pieces->variables));

	/* The same lines stand in for what psql says of a dump. */
	for (char **line = lines; errors && *line; line++)
		dump_errors_read(errors, *line);
	g_assert_nonnull(dump_without_bench_data(path, path, NULL));
	return whole->references->len > 0;
}

static bool
parse_workload(const char *path)
{
	g_autofree char *dir = g_path_get_dirname(path);
	g_autoptr(GError) error = NULL;
	g_autoptr(Workload) workload = workload_load(dir, &error);

	g_assert_true(!workload != !error);
	if (workload)
		json_decref(workload_spell(workload, workload->variables));
	return workload && experiment_check_sweep(workload, NULL);
}

static bool
parse_replay(const char *path)
{
	g_autofree char *dir = g_path_get_dirname(path);
	g_autoptr(json_t) room =
		json_pack("{s:i, s:f}", "cpus", 4, "memory_bytes", 8e9);
	g_autoptr(json_t) settings = json_object();
	g_autoptr(GError) error = NULL;
	g_autoptr(Replay) replay = replay_load(dir, "fit", NULL, room, &error);
	g_autoptr(Experiment) experiment =
		replay && findings_check(replay->ini, &error)
			? replay_experiment(replay, settings, &error)
			: NULL;

	g_assert_true(!experiment != !error);
	return experiment && replay_estimate(replay, experiment).seconds >= 0;
}

static bool
parse_patches(const char *path)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GPtrArray) input_files =
		unpack_input((char **) ARGV(path), &error);
	g_autoptr(GPtrArray) all = input_files ? series_group(input_files) : NULL;
	int index = all ? series_choose(all, NULL, &error) : -1;
	const Series *series = index >= 0 ? all->pdata[index] : NULL;

	g_assert_true(!series != !error);
	g_free(unpack_diff(path, NULL));
	if (!series)
		return false;
	g_free(series_describe(series));
	series_choose(all, ((const InputFile *) input_files->pdata[0])->name, NULL);
	for (guint i = 0; i < series->patches->len; i++)
	{
		const InputFile *patch = series->patches->pdata[i];

		diff_is_context(patch->diff);
		diff_has_no_context(patch->diff);
		g_ptr_array_unref(diff_files(patch->diff));
	}
	return true;
}

static bool
parse_export(const char *path)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(json_t) result = export_read(path, &error);
	g_autoptr(json_t) document = result ? document_of(result, &error) : NULL;
	g_autoptr(Writer) writer = writer_new(WRITER_HTML);

	g_assert_true(!document != !error);
	if (!document)
		return false;
	g_free(report_text(document, WRITER_MAIL));
	json_decref(redact(result, document));
	g_free(csv_render(result));
	g_free(flame_folded(result, NULL));
	report_findings(document, writer);

	/* The fuzzer hides it, as starting it would take all the time. */
	if (!command_exists("gnuplot"))
		g_free(html_render(result, document, NULL));
	return true;
}

/* What perf, the server, the compiler, make, meson and EXPLAIN say */
static bool
parse_output(const char *path)
{
	g_autofree char *text = file_peek(path);
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_autofree char *half =
		g_utf8_substring(valid, 0, g_utf8_strlen(valid, -1) / 2);
	g_autoptr(json_t) events = server_log_events_since(path, 0);
	g_autoptr(json_t) warnings = diagnostics_read(path);
	g_autoptr(json_t) added = diagnostics_added(warnings, warnings);
	g_autoptr(json_t) profile = calltree_from_perf(text);
	g_autoptr(json_t) tests = json_pack("{s:{}, s:[]}", "suites", "failures");
	g_autoptr(GPtrArray) dirs = strlist_new(NULL);
	g_autoptr(GString) recent = g_string_new(NULL);
	CheckOutput output = {
		.tree = "/tree", .tests = tests, .dirs = dirs, .recent = recent};

	g_assert_cmpuint(json_array_size(added), ==, 0);
	json_decref(plan_diff(valid, half));
	server_log_past_workers(path, ARGV("1"));
	g_free(check_output_diff(text, "test"));
	g_strfreev(check_output_crash(text));
	for (char **line = lines; *line; line++)
		check_output_line(*line, &output);
	meson_tests_read_log(text, &output);
	json_decref(autoconf_links(text));
	return json_array_size(events) + json_array_size(warnings) + output.count >
			   0 ||
		   json_number_at(profile, "samples") > 0;
}

/* A profile that is compared with itself shows no cost that moved. */
static bool
parse_callgrind(const char *path)
{
	g_autofree char *text = file_peek(path);
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_autoptr(json_t) profile = callgrind_new_profile();
	g_autoptr(json_t) diff = NULL;

	if (!callgrind_add_dump(profile, valid))
		return false;
	diff = count_diff(NULL, profile, profile);
	g_assert_cmpuint(json_array_size(json_object_get(diff, "moves")), ==, 0);
	return profile_get(profile, instructions) > 0;
}

/* A patched C file, or what the compiler says that one depends on */
static bool
parse_source(const char *path)
{
	g_autofree char *text = file_peek(path);
	g_autoptr(GPtrArray) branches = conditionals_read(text);
	g_autoptr(CSource) source = c_source_read(text);
	g_autoptr(json_t) names = json_pack("{s:s}", "f", "0");

	g_strfreev(dependencies_read_rule(text));
	g_free(statement_log_mark(text, names));
	for (guint i = 0; i < source->functions->len; i++)
	{
		const CFunction *function =
			&g_array_index(source->functions, CFunction, i);

		g_assert_cmpint(function->first, <=, function->last);
		g_assert_true(c_source_has_code(source, function->last));
		g_assert_nonnull(c_source_function_at(source, function->first));
	}
	for (guint i = 0; i < branches->len; i++)
	{
		const Conditional *branch = branches->pdata[i];

		g_assert_true(branch->opening < branch->first);
		g_assert_true(conditionals_find(branches, branch->first, true) ==
					  branch);
	}
	return branches->len > 0;
}

static bool
parse_objdump(const char *path)
{
	g_autofree char *text = file_peek(path);
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	g_autoptr(json_t) files = json_pack("{s:b}", "src/backend/a.c", true);
	Disassembly *disassembly = disassembly_new(files);
	g_autoptr(json_t) record = NULL;

	for (char **line = lines; *line; line++)
		disassembly_read_line(*line, disassembly);
	record = disassembly_finish(disassembly);
	return json_object_size(disassembly_get(record, lines)) > 0;
}

/* The server's log of regression tests */
static bool
parse_statements(const char *path)
{
	g_autofree char *text = file_peek(path);
	g_autoptr(GPtrArray) statements = statement_log_read(text);

	if (statements->len == 0)
		return false;
	g_ptr_array_unref(prerequisites_objects(statements, statements->len - 1));
	g_ptr_array_unref(prerequisites_settings(statements, statements->len - 1));
	return statement_can_repeat(statements->pdata[statements->len - 1]);
}

/* What pgbench, git, patch, apt, squeue and gnuplot say */
static bool
parse_tools(const char *path)
{
	g_autofree char *text = file_peek(path);
	g_autofree char *dir = g_path_get_dirname(path);
	g_autofree char *refused = hunks_refused(text);
	g_autoptr(json_t) moved = json_array();
	g_autoptr(json_t) metrics = json_object();
	g_autoptr(json_t) states = slurm_read_states(text);
	g_autoptr(json_t) offer = NULL;
	g_autoptr(Writer) writer = writer_new(WRITER_HTML);
	g_autoptr(GPtrArray) words = strlist_new(ARGV("<word>"));

	hunks_moved(text, moved);
	debian_choose_offer(&(Pin){.major = "18", .sha256 = ""}, text, &offer);
	if (strstr(text, "<svg"))
		charts_put_drawing(writer, words, text);
	pgbench_read_results(text, dir, &(ClientOptions){true, 1, 1, 1}, metrics,
						 NULL);
	return pgbench_read_results(text, dir, &(ClientOptions){0}, metrics,
								NULL) ||
		   offer || *refused || json_array_size(moved) > 0 ||
		   json_object_size(states) > 0;
}

/* /proc/stat and /proc/PID/stat.  The kernel's other files meet a pattern. */
static bool
parse_proc(const char *path)
{
	g_autofree char *text = file_peek(path);
	OsStats usage = {0};
	ProcessStat stat;

	os_stats_read_idle(&usage, text);
	return process_read_stat(text, &stat) || usage.idle > 0;
}

/* A line from another pgdyno, or a cell of orders.json */
static bool
parse_wire(const char *path)
{
	g_autofree char *text = file_peek(path);
	g_autoptr(GString) input = g_string_new(text);
	g_autofree char *line = lines_take(input);
	g_autoptr(json_t) request = json_loads(line ? line : text, 0, NULL);
	json_t *packed = json_object_get(request, "cell");
	Method method = deserialize_method(json_object_get(request, "method"));
	g_autoptr(Deserializer) deserializer = deserializer_new();
	g_autoptr(Experiment) experiment = experiment_new("compare");
	g_autoptr(GError) error = NULL;
	const Cell *cell;

	json_decref(serialize_method(&method));
	json_array_clear(json_object_get(packed, "sides"));
	cell = deserialize_cell(deserializer, experiment, packed, &error);
	g_assert_true(!cell != !error);
	if (cell)
		json_decref(serialize_cell(cell, NULL));
	return cell != NULL;
}

/* The values of options, one to a line */
static bool
parse_values(const char *path)
{
	g_autofree char *text = file_peek(path);
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	g_autoptr(json_t) settings = json_object();
	bool any = settings_parse(settings, lines, NULL);

	g_free(settings_to_conf(settings));
	for (char **line = lines; *line; line++)
	{
		g_autoptr(GArray) clients = clients_parse(*line, NULL);
		g_autofree char *printable = text_printable(*line);
		g_autoptr(GPtrArray) contenders =
			contenders_parse((char **) ARGV(*line), NULL);
		double seconds;

		g_assert_true(g_utf8_validate(printable, -1, NULL));
		any |= text_to_seconds(*line, &seconds, NULL) || clients || contenders;
	}
	return any;
}

/* What "git merge-file" leaves */
static bool
parse_conflicts(const char *path)
{
	g_autofree char *text = file_peek(path);
	g_autofree char *in_function = c_merge_resolve(text, true);
	g_autofree char *in_file = c_merge_resolve(text, false);

	/* Outside a function the rules are looser. */
	g_assert_true(!in_function || in_file);
	return in_function != NULL;
}

static void
cut_statement(const char *statement)
{
	g_autoptr(GPtrArray) tokens = tokens_read(statement);
	g_autoptr(GArray) cuts = cuts_list(tokens);
	g_autoptr(json_t) lead =
		json_pack("{s:s, s:[s]}", "query", "TABLE t", "setup", statement);

	g_assert_cmpuint(tokens->len, >, 0);
	for (guint i = 0; i < cuts->len; i++)
		g_free(cut_apply(tokens, &g_array_index(cuts, Cut, i)));
	if (!lead)
		return;
	setup_simplify_column(lead, "a");
	setup_cut_column(lead, "a");
	setup_cut_partitions(lead);
	setup_cut_unnamed(lead);
}

static bool
parse_sql(const char *path)
{
	g_autofree char *text = file_peek(path);
	g_autoptr(GPtrArray) tokens = tokens_read(text);
	g_autoptr(GPtrArray) statements = tokens_split_script(text);

	json_decref(tokens_words(text));
	for (guint i = 0; i < statements->len && tokens->len < 200; i++)
		cut_statement(statements->pdata[i]);

	/* Only the split skips COPY data, where a quote need not be closed. */
	if (!strstr(text, "\n\\."))
		g_assert_cmpuint(statements->len, <=, tokens->len);
	g_assert_cmpuint(tokens_closing(tokens, 0), <=, tokens->len);
	return statements->len > 0;
}

static bool
parse_grammar(const char *path)
{
	g_autoptr(json_t) grammar = grammar_read(path, ARGV("start"), NULL);
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autofree char *text = grammar_expand(grammar, "start", "x", random);

	return text != NULL;
}

typedef struct Parser
{
	const char *name;
	const char *file; /* what it takes its input to be called */
	bool (*parse)(const char *path);
} Parser;

static const Parser parsers[] = {{"script", "script.sql", parse_script},
								 {"setup", "setup.sql", parse_setup},
								 {"workload", WORKLOAD_FILE, parse_workload},
								 {"replay", REPLAY_FILE, parse_replay},
								 {"patches", "input", parse_patches},
								 {"export", "input", parse_export},
								 {"output", "input", parse_output},
								 {"callgrind", "input", parse_callgrind},
								 {"source", "input.c", parse_source},
								 {"conflicts", "input.c", parse_conflicts},
								 {"objdump", "input", parse_objdump},
								 {"statements", "log", parse_statements},
								 {"sql", "input.sql", parse_sql},
								 {"grammar", "input", parse_grammar},
								 {"tools", "log", parse_tools},
								 {"proc", "stat", parse_proc},
								 {"wire", "input", parse_wire},
								 {"values", "input", parse_values}};

static bool
parser_try(const Parser *parser, const char *dir, const char *data, size_t size)
{
	g_autofree char *path = path_join(dir, parser->file);

	g_assert_true(file_overwrite_bytes(path, data, size, NULL));
	return parser->parse(path);
}

#endif /* PARSERS_H */
