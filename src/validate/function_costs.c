/*
 * function_costs.c
 *	  What a workload's profile spends in the code that a series changes.
 *
 * An inlined function has no symbol, so a function's cost is that of its lines.
 */
#include "validate/function_costs.h"

#include "build/source_file.h"
#include "collect/callgrind.h"
#include "common/json.h"
#include "measure/count.h"

static void
add_lines(const FunctionCosts *costs, const ChangedFile *file, int side,
		  json_t *lines, double transactions)
{
	const char *path = file->change->path;
	const char *digits;
	json_t *count;

	json_object_foreach(lines, digits, count)
	{
		double cost = json_number_value(count) / transactions;
		const char *name = c_source_function_at(
			file->built[side], (int) g_ascii_strtoll(digits, NULL, 10));

		json_add_number(json_object_at(costs->lines, path), digits, cost);
		if (name)
			json_add_number(json_object_at(costs->functions, path), name, cost);
	}
}

/* A profile has thousands of paths, and few can be a changed file's. */
static const ChangedFile *
file_at(const Coverage *coverage, const char *path)
{
	for (guint i = 0; i < coverage->files->len; i++)
	{
		const ChangedFile *file = coverage->files->pdata[i];
		g_autofree char *name = g_str_has_suffix(path, file->change->path)
									? source_file_name(path)
									: NULL;

		if (streq(name, file->change->path))
			return file;
	}
	return NULL;
}

FunctionCosts
function_costs_of(const Coverage *coverage, int side, const json_t *count)
{
	const json_t *profile = count_get(count, profile);
	double transactions = count_get(count, transactions);
	FunctionCosts costs = {profile_get(profile, instructions) / transactions,
						   json_object(), json_object(), json_object()};
	const char *symbol;
	const char *path;
	json_t *value;
	json_t *lines;

	json_object_foreach(profile_get(profile, functions), symbol, value)
		json_put_number(costs.symbols, symbol,
						json_number_value(value) / transactions);
	json_object_foreach(profile_get(profile, lines), symbol, value)
		json_object_foreach(value, path, lines)
		{
			const ChangedFile *file = file_at(coverage, path);

			if (file)
				add_lines(&costs, file, side, lines, transactions);
		}
	return costs;
}

void
function_costs_clear(FunctionCosts *costs)
{
	json_decref(costs->symbols);
	json_decref(costs->functions);
	json_decref(costs->lines);
}

double
function_costs_function(const FunctionCosts *costs,
						const ChangedFunction *function)
{
	return json_number_value(json_object_get(
		function->is_symbol ? costs->symbols
							: json_object_get(costs->functions, function->path),
		function->name));
}

double
function_costs_line(const FunctionCosts *costs, const ChangedFile *file,
					int line)
{
	g_autofree char *digits = g_strdup_printf("%d", line);

	return json_number_value(json_object_get(
		json_object_get(costs->lines, file->change->path), digits));
}
