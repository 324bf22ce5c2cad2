/*
 * coverage.c
 *	  The functions and lines that a series changes, and which of them ran.
 *
 * The source says which functions the series edits.  A changed macro or type
 * edits none, so there the object code says which ones came out differently.
 */
#include "validate/coverage.h"

#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "validate/object_code.h"

/* Files that go into no program */
#define NOT_AN_INPUT "^doc/|/(sql|expected|specs|t)/|(^|/)README[^/]*$"

static void
function_free(void *arg)
{
	ChangedFunction *function = arg;

	json_decref(function->workloads);
	json_decref(function->instructions);
	g_free(function->name);
	g_free(function->path);
	g_free(function);
}

static void
file_free(void *arg)
{
	ChangedFile *file = arg;

	c_source_free(file->source);
	g_clear_pointer(&file->built[0], c_source_free);
	g_clear_pointer(&file->built[1], c_source_free);
	g_clear_pointer(&file->built_hunks, g_array_unref);
	g_array_unref(file->lines);
	g_free(file);
}

void
coverage_free(Coverage *coverage)
{
	g_ptr_array_unref(coverage->files);
	g_ptr_array_unref(coverage->functions);
	json_decref(coverage->other_files);
	json_decref(coverage->counted);
	json_decref(coverage->failed_on_base);
	json_decref(coverage->test_search);
	g_free(coverage->tests_unchecked);
	g_free(coverage->workloads_unchecked);
	g_free(coverage);
}

ChangedFile *
coverage_file(const Coverage *coverage, const char *path)
{
	for (guint i = 0; i < coverage->files->len; i++)
		if (streq(((ChangedFile *) coverage->files->pdata[i])->change->path,
				  path))
			return coverage->files->pdata[i];
	return NULL;
}

static int
compare_with_line(const void *number, const void *line)
{
	return *(const int *) number - ((const ChangedLine *) line)->number;
}

ChangedLine *
coverage_line(const ChangedFile *file, int number)
{
	return file->lines->len > 0
			   ? bsearch(&number, file->lines->data, file->lines->len,
						 sizeof(ChangedLine), compare_with_line)
			   : NULL;
}

ChangedFunction *
coverage_function(const Coverage *coverage, const char *path, const char *name)
{
	for (guint i = 0; name && i < coverage->functions->len; i++)
	{
		ChangedFunction *function = coverage->functions->pdata[i];

		if (streq(function->name, name) && streq(function->path, path))
			return function;
	}
	return NULL;
}

static ChangedFunction *
add_function(const Coverage *coverage, const char *path, const char *name,
			 bool is_symbol)
{
	ChangedFunction *function = coverage_function(coverage, path, name);

	if (function)
		return function;
	function = g_new(ChangedFunction, 1);
	*function = (ChangedFunction){.name = g_strdup(name),
								  .path = g_strdup(path),
								  .is_symbol = is_symbol,
								  .is_compiled = is_symbol,
								  .has_object_code = is_symbol,
								  .workloads = json_array()};
	g_ptr_array_add(coverage->functions, function);
	return function;
}

static bool
defines(const CSource *source, const char *name)
{
	for (guint i = 0; i < source->functions->len; i++)
		if (streq(g_array_index(source->functions, CFunction, i).name, name))
			return true;
	return false;
}

static void
add_hunk(Coverage *coverage, ChangedFile *file, const CSource *old,
		 const Hunk *hunk)
{
	const char *path = file->change->path;

	for (int i = 0; i < hunk->after.count; i++)
	{
		ChangedLine line = {.number = hunk->after.first + i};
		const char *name = c_source_function_at(file->source, line.number);

		if (!c_source_has_code(file->source, line.number))
			continue;
		line.function = name ? add_function(coverage, path, name, false) : NULL;
		coverage->changes_more |= !name;
		g_array_append_val(file->lines, line);
	}
	for (int i = 0; i < hunk->before.count; i++)
	{
		const char *name = c_source_function_at(old, hunk->before.first + i);

		if (!c_source_has_code(old, hunk->before.first + i))
			continue;
		if (name && defines(file->source, name))
			add_function(coverage, path, name, false);
		else
			coverage->changes_more = true;
	}
}

static void
add_file(Coverage *coverage, const Change *change, const char *old_text)
{
	g_autoptr(CSource) old = c_source_read(old_text ? old_text : "");
	ChangedFile *file = g_new(ChangedFile, 1);
	guint known = coverage->functions->len;

	*file =
		(ChangedFile){.change = change,
					  .source = c_source_read(change->text),
					  .lines = g_array_new(FALSE, FALSE, sizeof(ChangedLine))};
	g_ptr_array_add(coverage->files, file);
	for (guint i = 0; i < change->hunks->len; i++)
		add_hunk(coverage, file, old, &g_array_index(change->hunks, Hunk, i));
	file->changes_functions = coverage->functions->len > known;
}

static bool
removes_lines(const Change *change)
{
	for (guint i = 0; i < change->hunks->len; i++)
		if (g_array_index(change->hunks, Hunk, i).before.count > 0)
			return true;
	return false;
}

Coverage *
coverage_new(const GitTree *git_tree, const char *since,
			 const GPtrArray *changes, GError **error)
{
	Coverage *coverage = g_new(Coverage, 1);

	*coverage =
		(Coverage){.files = g_ptr_array_new_with_free_func(file_free),
				   .functions = g_ptr_array_new_with_free_func(function_free),
				   .other_files = json_array(),
				   .counted = json_array(),
				   .failed_on_base = json_object()};
	for (guint i = 0; i < changes->len; i++)
	{
		const Change *change = changes->pdata[i];
		g_autofree char *old = NULL;

		if (!change->text)
			coverage->changes_more |= !text_matches(NOT_AN_INPUT, change->path);
		else if (!removes_lines(change) ||
				 (old = git_tree_read(git_tree, since, change->path, error)))
			add_file(coverage, change, old);
		else
		{
			coverage_free(coverage);
			return NULL;
		}
	}
	return coverage;
}

static bool
is_compiled(const json_t *not_compiled, const char *path, int line)
{
	json_t *part;
	json_t *range;
	size_t i;
	size_t j;

	json_array_foreach(not_compiled, i, part)
	{
		if (!streq(json_text_at(part, "file"), path))
			continue;
		if (json_array_size(json_object_get(part, "lines")) == 0)
			return false;
		json_array_foreach(json_object_get(part, "lines"), j, range)
		{
			if (line >= json_integer_value(json_array_get(range, 0)) &&
				line <= json_integer_value(json_array_get(range, 1)))
				return false;
		}
	}
	return true;
}

/* A function counts as compiled if any of its changes was. */
static void
set_file_compiled(const Coverage *coverage, const ChangedFile *file,
				  const json_t *not_compiled)
{
	const Change *change = file->change;

	for (guint i = 0; i < file->lines->len; i++)
	{
		ChangedLine *line = &g_array_index(file->lines, ChangedLine, i);

		line->is_compiled =
			is_compiled(not_compiled, change->path, line->number);
	}
	for (guint i = 0; i < change->ranges->len; i++)
	{
		const LineRange *range = &g_array_index(change->ranges, LineRange, i);

		if (!is_compiled(not_compiled, change->path, range->first))
			continue;
		for (int line = range->first; line <= range->last; line++)
		{
			ChangedFunction *function =
				coverage_function(coverage, change->path,
								  c_source_function_at(file->source, line));

			if (function)
				function->is_compiled = true;
		}
	}
}

void
coverage_set_compiled(Coverage *coverage, const json_t *not_compiled)
{
	for (guint i = 0; i < coverage->files->len; i++)
		set_file_compiled(coverage, coverage->files->pdata[i], not_compiled);
}

bool
coverage_set_trees(Coverage *coverage, const GitTree *git_tree,
				   const char *series, const char *const *built, GError **error)
{
	for (guint i = 0; i < coverage->files->len; i++)
	{
		ChangedFile *file = coverage->files->pdata[i];
		const char *path = file->change->path;
		g_autoptr(GArray) ours =
			file_diff(git_tree, series, built[1], path, error);

		if (!ours || !(file->built_hunks = file_diff(git_tree, built[0],
													 built[1], path, error)))
			return false;
		for (guint j = 0; j < file->lines->len; j++)
		{
			ChangedLine *line = &g_array_index(file->lines, ChangedLine, j);

			line->built_number = file_diff_map(ours, line->number);
		}

		/* The base lacks a file that the series adds. */
		for (int side = 0; side < 2; side++)
		{
			g_autofree char *text =
				git_tree_read(git_tree, built[side], path, NULL);

			file->built[side] = c_source_read(text ? text : "");
		}
	}
	return interrupt_check(error);
}

/* Code that is in no function of its file, as in a grammar, is its symbol's. */
static void
set_line_code(const Coverage *coverage, const ChangedFile *file,
			  ChangedLine *line, const json_t *lines)
{
	g_autofree char *digits = g_strdup_printf("%d", line->built_number);
	const char *symbol;
	json_t *is_usual;

	json_object_foreach(json_object_get(lines, digits), symbol, is_usual)
	{
		if (!line->function)
			line->function =
				add_function(coverage, file->change->path, symbol, true);
		line->function->is_tested |= line->is_tested;
		line->is_runnable |= json_is_true(is_usual);
	}
}

/* Adds to "explained" the symbols into which a changed function was compiled.
 */
static void
set_file_code(const Coverage *coverage, const ChangedFile *file, json_t *lines,
			  json_t *explained)
{
	const char *digits;
	json_t *symbols;

	for (guint i = 0; i < file->lines->len; i++)
	{
		ChangedLine *line = &g_array_index(file->lines, ChangedLine, i);

		set_line_code(coverage, file, line, lines);
		if (line->function && line->function->is_symbol)
			json_put_flag(explained, line->function->name, true);
	}
	json_object_foreach(lines, digits, symbols)
	{
		ChangedFunction *function = coverage_function(
			coverage, file->change->path,
			c_source_function_at(file->built[1],
								 (int) g_ascii_strtoll(digits, NULL, 10)));

		if (!function)
			continue;
		function->has_object_code = true;
		json_object_update(explained, symbols);
	}
}

void
coverage_set_object_code(Coverage *coverage, const json_t *object_code)
{
	g_autoptr(json_t) explained = json_object();
	const char *name;
	json_t *path;

	coverage->is_identical = object_code_get(object_code, is_identical);
	json_array_extend(coverage->other_files,
					  object_code_get(object_code, other_files));
	if (coverage->is_identical)
		return;
	for (guint i = 0; i < coverage->files->len; i++)
	{
		const ChangedFile *file = coverage->files->pdata[i];

		set_file_code(coverage, file,
					  json_object_get(object_code_get(object_code, lines),
									  file->change->path),
					  explained);
	}

	/* It may have been folded into its callers, as a constant is. */
	for (guint i = 0; i < coverage->functions->len; i++)
		coverage->changes_more |=
			!((ChangedFunction *) coverage->functions->pdata[i])
				 ->has_object_code;
	json_object_foreach(object_code_get(object_code, symbols), name, path)
	{
		if (coverage->changes_more && !json_object_get(explained, name))
			add_function(coverage, json_string_value(path), name, true)
				->has_object_code = true;
	}
}

/* Adds a line to an array of ranges.  "extends" has it end the last of them. */
static void
add_to_ranges(json_t *ranges, int line, bool extends)
{
	if (extends)
		json_array_set_new(json_array_get(ranges, json_array_size(ranges) - 1),
						   1, json_integer(line));
	else
		json_array_append_new(ranges, json_pack("[i, i]", line, line));
}

/*
 * The changed lines of a function that no workload ran, or with no function,
 * those of the file that no test ran.  A range goes on over changed lines that
 * could not have run.
 */
static json_t *
unrun_ranges(const ChangedFile *file, const ChangedFunction *function)
{
	json_t *ranges = json_array();
	bool extends = false;

	for (guint i = 0; file && i < file->lines->len; i++)
	{
		const ChangedLine *line = &g_array_index(file->lines, ChangedLine, i);

		if (i > 0 && line[-1].number + 1 != line->number)
			extends = false;
		if (function ? line->function != function || !line->is_runnable
					 : !line->is_testable)
			continue;
		if (function ? line->is_measured : line->is_tested)
			extends = false;
		else
		{
			add_to_ranges(ranges, line->number, extends);
			extends = true;
		}
	}
	return ranges;
}

bool
coverage_misses(const Coverage *coverage, const ChangedFunction *function)
{
	g_autoptr(json_t) unrun =
		unrun_ranges(coverage_file(coverage, function->path), function);

	return function->has_object_code &&
		   (json_array_size(function->workloads) == 0 ||
			json_array_size(unrun) > 0);
}

static json_t *
describe_function(const Coverage *coverage, const ChangedFunction *function,
				  bool has_tests)
{
	const ChangedFile *file = coverage_file(coverage, function->path);
	json_t *record = json_object();

	json_put_text(record, "name", function->name);
	json_put_text(record, "file", function->path);
	json_put_flag(record, "compiled", function->is_compiled);

	/* gcov watched only the functions that the series edits. */
	json_object_set_new(
		record, "tested",
		has_tests && !function->is_tested && function->is_compiled &&
				(coverage->tests_unchecked || function->is_symbol)
			? json_null()
			: json_boolean(function->is_tested));
	json_object_set(record, "workloads", function->workloads);
	json_put_flag(record, "edited", !function->is_symbol);
	json_put_flag(record, "needs_measuring", function->has_object_code);
	json_put_flag(record, "measured",
				  function->has_object_code &&
					  !coverage_misses(coverage, function));
	json_object_set_new(record, "unmeasured_lines",
						unrun_ranges(file, function));
	json_object_set(record, "instructions",
					function->instructions ? function->instructions
										   : json_null());
	return record;
}

static void
describe_file(const ChangedFile *file, json_t *record)
{
	g_autoptr(json_t) untested = json_object();

	for (guint i = 0; i < file->lines->len; i++)
	{
		const ChangedLine *line = &g_array_index(file->lines, ChangedLine, i);

		json_add_number(record, "changed_lines", 1);
		json_add_number(record, "compiled_lines", line->is_compiled);
		json_add_number(record, "tested_lines", line->is_tested);
		json_add_number(record, "measured_lines", line->is_measured);
	}
	json_put_text(untested, "file", file->change->path);
	json_object_set_new(untested, "lines", unrun_ranges(file, NULL));
	if (json_array_size(json_object_get(untested, "lines")) > 0)
		json_append_at(record, "untested", json_incref(untested));
}

json_t *
coverage_describe(const Coverage *coverage, bool has_tests)
{
	json_t *record = json_pack(
		"{s:i, s:i, s:i, s:i, s:[], s:[], s:b, s:O, s:O}", "changed_lines", 0,
		"compiled_lines", 0, "tested_lines", 0, "measured_lines", 0,
		"functions", "untested", "identical", coverage->is_identical,
		"other_files", coverage->other_files, "counted", coverage->counted);

	for (guint i = 0; i < coverage->files->len; i++)
		describe_file(coverage->files->pdata[i], record);
	for (guint i = 0; i < coverage->functions->len; i++)
		json_append_at(record, "functions",
					   describe_function(
						   coverage, coverage->functions->pdata[i], has_tests));
	json_object_set(record, "failed_on_base", coverage->failed_on_base);
	json_object_set(record, "test_search",
					coverage->test_search ? coverage->test_search
										  : json_null());
	json_put_text(record, "tests_unchecked", coverage->tests_unchecked);
	json_put_text(record, "workloads_unchecked", coverage->workloads_unchecked);
	if (coverage->tests_unchecked)
	{
		json_object_set_new(record, "tested_lines", json_null());
		json_array_clear(json_object_get(record, "untested"));
	}
	if (coverage->workloads_unchecked &&
		json_number_at(record, "measured_lines") == 0)
		json_object_set_new(record, "measured_lines", json_null());
	return record;
}
