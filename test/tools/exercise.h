/*
 * exercise.h
 *	  What the fuzzer and the unit tests do with a script of any quality.
 */
#ifndef EXERCISE_H
#define EXERCISE_H

#include "driver/program.h"

/* Checks what a client takes on trust. */
static void
check_step(const Program *program, guint index)
{
	const Step *step = &g_array_index(program->steps, Step, index);
	size_t end = 0;

	if (step->kind == STEP_JUMP || step->kind == STEP_JUMP_UNLESS)
	{
		g_assert_cmpint(step->target, >, index);
		g_assert_cmpint(step->target, <, program->steps->len);
	}
	for (int i = 0; i < step->nplaceholders; i++)
	{
		g_assert_cmpuint(step->placeholders[i].start, >=, end);
		g_assert_true(step->sql[step->placeholders[i].start] == ':');
		end = step->placeholders[i].end;
	}
	g_assert_true(end == 0 || end <= strlen(step->sql));
}

static void
evaluate_step(const Step *step, Variable *variables, Prng *prng)
{
	g_autoptr(GError) error = NULL;
	Value value;
	bool success = expr_evaluate(step->expr, variables, prng, &value, &error);

	g_assert_true(success == !error);
	if (success && step->kind == STEP_SET)
	{
		variable_set(&variables[step->target], value);
		g_assert_nonnull(variable_text(&variables[step->target]));
	}
}

/* Compiles it and evaluates every expression.  False if it is refused. */
static bool
exercise(const char *text)
{
	g_autoptr(Program) program = program_new();
	g_autoptr(GError) error = NULL;
	g_autofree Variable *variables = NULL;
	Prng prng = prng_seeded(1);
	GHashTableIter names;
	void *name;

	if (!program_add(program, &(Script){"test", (char *) text, 1}, &error))
	{
		g_assert_true(g_str_has_prefix(error->message, "test:"));
		return false;
	}

	/* Each variable holds its own name, so ":12" and ":off" get converted. */
	variables = g_new0(Variable, g_hash_table_size(program->variables) + 1);
	g_hash_table_iter_init(&names, program->variables);
	while (g_hash_table_iter_next(&names, &name, NULL))
		variable_set_text(&variables[program_variable(program, name)], name);

	for (guint i = 0; i < program->steps->len; i++)
	{
		const Step *step = &g_array_index(program->steps, Step, i);

		check_step(program, i);
		if (step->expr)
			evaluate_step(step, variables, &prng);
	}
	for (guint i = 0; i < g_hash_table_size(program->variables); i++)
		variable_clear(&variables[i]);
	return true;
}

#endif /* EXERCISE_H */
