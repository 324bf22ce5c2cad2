/*
 * formula.c
 *	  Arithmetic in braces, for the values of a key file.
 */
#include "workload/formula.h"

#include "common/json.h"
#include "driver/program.h"

static bool
append_value(GString *out, const char *expression, const json_t *variables,
			 GError **error)
{
	g_autofree char *text =
		g_strdup_printf("\\set value %s\nSELECT;", expression);
	g_autoptr(Program) program = program_new();
	g_autofree Variable *values = NULL;
	Prng prng = prng_seeded(0);
	guint count;
	const char *name;
	json_t *given;
	Value value;
	bool success;

	if (!program_add(program, &(Script){"formula", text, 1}, error))
		return false;
	count = g_hash_table_size(program->variables);
	values = g_new0(Variable, count);
	json_object_foreach((json_t *) variables, name, given)
	{
		if (program_variable(program, name) >= 0)
			variable_set_text(&values[program_variable(program, name)],
							  json_string_value(given));
	}

	success = expr_evaluate(g_array_index(program->steps, Step, 0).expr, values,
							&prng, &value, error);
	if (success)
	{
		variable_set(values, value);
		g_string_append(out, variable_text(values));
	}
	for (guint i = 0; i < count; i++)
		variable_clear(&values[i]);
	return success;
}

char *
formula_expand(const char *text, const json_t *variables, const char *where,
			   GError **error)
{
	g_autoptr(GString) out = g_string_new(NULL);
	const char *open;
	const char *close;

	while ((open = strchr(text, '{')) && (close = strchr(open, '}')))
	{
		g_autofree char *expression =
			g_ascii_strdown(open + 1, close - open - 1);
		g_autoptr(GError) problem = NULL;

		g_string_append_len(out, text, open - text);
		if (!append_value(out, expression, variables, &problem))
		{
			refuse(error, "%s: cannot work out {%s}", where, expression);
			error_detail(error, "%s", problem->message);
			return NULL;
		}
		text = close + 1;
	}
	return g_strconcat(out->str, text, NULL);
}
