/*
 * expr.c
 *	  Evaluating the expressions of scripts, as pgbench documents them.
 */
#include "driver/expr.h"

#include <math.h>

static const Function functions[] = {
	{"abs", OP_ABS, 1, 1, false},
	{"debug", OP_SAME, 1, 1, false},
	{"double", OP_DOUBLE, 1, 1, false},
	{"exp", OP_EXP, 1, 1, false},
	{"greatest", OP_GREATEST, 1, MAX_ARGUMENTS, false},
	{"hash", OP_MURMUR2, 1, 2, true},
	{"hash_fnv1a", OP_FNV1A, 1, 2, true},
	{"hash_murmur2", OP_MURMUR2, 1, 2, true},
	{"int", OP_INT, 1, 1, false},
	{"least", OP_LEAST, 1, MAX_ARGUMENTS, false},
	{"ln", OP_LN, 1, 1, false},
	{"mod", OP_MOD, 2, 2, false},
	{"permute", OP_PERMUTE, 2, 3, true},
	{"pi", OP_PI, 0, 0, false},
	{"pow", OP_POW, 2, 2, false},
	{"power", OP_POW, 2, 2, false},
	{"random", OP_RANDOM, 2, 2, false},
	{"random_exponential", OP_EXPONENTIAL, 3, 3, false},
	{"random_gaussian", OP_GAUSSIAN, 3, 3, false},
	{"random_zipfian", OP_ZIPFIAN, 3, 3, false},
	{"sqrt", OP_SQRT, 1, 1, false},
};

const Function *
expr_function(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
		if (g_ascii_strcasecmp(name, functions[i].name) == 0)
			return &functions[i];
	return NULL;
}

static Value
on_doubles(Operation operation, const double *args, int nargs)
{
	double a = args[0];
	double b = args[1];

	switch (operation)
	{
		case OP_ADD:
			return DOUBLE_VALUE(a + b);
		case OP_SUBTRACT:
			return DOUBLE_VALUE(a - b);
		case OP_MULTIPLY:
			return DOUBLE_VALUE(a * b);
		case OP_DIVIDE:
			return DOUBLE_VALUE(a / b);
		case OP_EQUAL:
			return BOOL_VALUE(a == b);
		case OP_UNEQUAL:
			return BOOL_VALUE(a != b);
		case OP_LESS:
			return BOOL_VALUE(a < b);
		case OP_LESS_EQUAL:
			return BOOL_VALUE(a <= b);
		case OP_ABS:
			return DOUBLE_VALUE(fabs(a));
		case OP_PI:
			return DOUBLE_VALUE(G_PI);
		case OP_SQRT:
			return DOUBLE_VALUE(sqrt(a));
		case OP_LN:
			return DOUBLE_VALUE(log(a));
		case OP_EXP:
			return DOUBLE_VALUE(exp(a));
		case OP_POW:
			return DOUBLE_VALUE(pow(a, b));
		default: /* least, greatest, and double() with its one argument */
			for (int i = 1; i < nargs; i++)
				a = operation == OP_LEAST ? MIN(a, args[i]) : MAX(a, args[i]);
			return DOUBLE_VALUE(a);
	}
}

/* The operations on integers that cannot fail */
static Value
on_any_integers(Operation operation, const int64_t *args, int nargs)
{
	int64_t a = args[0];
	int64_t b = args[1];

	switch (operation)
	{
		case OP_EQUAL:
			return BOOL_VALUE(a == b);
		case OP_UNEQUAL:
			return BOOL_VALUE(a != b);
		case OP_LESS:
			return BOOL_VALUE(a < b);
		case OP_LESS_EQUAL:
			return BOOL_VALUE(a <= b);
		case OP_ABS:
			return INT_VALUE(a < 0 ? -(uint64_t) a : (uint64_t) a);
		case OP_BIT_AND:
			return INT_VALUE(a & b);
		case OP_BIT_OR:
			return INT_VALUE(a | b);
		case OP_BIT_XOR:
			return INT_VALUE(a ^ b);
		case OP_SHIFT_LEFT:
			return INT_VALUE((uint64_t) a << (b & 63));
		case OP_SHIFT_RIGHT:
			return INT_VALUE(a >> (b & 63));
		case OP_FNV1A:
			return INT_VALUE(hash_fnv1a(a, b));
		case OP_MURMUR2:
			return INT_VALUE(hash_murmur2(a, b));
		default: /* least, greatest, and int() with its one argument */
			for (int i = 1; i < nargs; i++)
				a = operation == OP_LEAST ? MIN(a, args[i]) : MAX(a, args[i]);
			return INT_VALUE(a);
	}
}

static bool
on_integers(Operation operation, const int64_t *args, int nargs, Value *result,
			GError **error)
{
	int64_t a = args[0];
	int64_t b = args[1];
	bool overflow = false;

	*result = INT_VALUE(0);
	switch (operation)
	{
		case OP_ADD:
			overflow = __builtin_add_overflow(a, b, &result->integer);
			break;
		case OP_SUBTRACT:
			overflow = __builtin_sub_overflow(a, b, &result->integer);
			break;
		case OP_MULTIPLY:
			overflow = __builtin_mul_overflow(a, b, &result->integer);
			break;
		case OP_DIVIDE:
		case OP_MOD:
			if (b == 0)
				return fail(error, "division by zero");
			if (b != -1)
				result->integer = operation == OP_MOD ? a % b : a / b;
			else if (operation == OP_DIVIDE)
				overflow = __builtin_mul_overflow(a, b, &result->integer);
			break;
		case OP_PERMUTE:
			if (b <= 0)
				return fail(error, "permute() needs a size above zero");
			*result = INT_VALUE(hash_permute(a, b, args[2]));
			break;
		default:
			*result = on_any_integers(operation, args, nargs);
	}
	return !overflow || fail(error, "an integer is out of range");
}

static bool
draw(const Expr *expr, const Value *args, Prng *prng, Value *result,
	 GError **error)
{
	int64_t low;
	int64_t high;
	int64_t span;
	double shape = 0;
	uint64_t drawn;

	if (!value_to_int(args[0], &low, error) ||
		!value_to_int(args[1], &high, error) ||
		(expr->nargs > 2 && !value_to_double(args[2], &shape, error)))
		return false;
	if (low > high)
		return fail(error, "the range of a random number is empty");
	if (__builtin_sub_overflow(high, low, &span) || span == INT64_MAX)
		return fail(error, "the range of a random number is too large");

	if (expr->operation == OP_RANDOM)
		drawn = prng_uniform(prng, span + 1);
	else if (expr->operation == OP_EXPONENTIAL && shape > 0)
		drawn = prng_exponential(prng, span + 1, shape);
	else if (expr->operation == OP_GAUSSIAN && shape >= 2)
		drawn = prng_gaussian(prng, span + 1, shape);
	else if (expr->operation == OP_ZIPFIAN && shape >= 1.001 && shape <= 1000)
		drawn = prng_zipfian(prng, span + 1, shape);
	else
		return fail(error, "%g is out of range for this distribution", shape) ||
			   error_hint(
				   error,
				   "exponential takes over 0, gaussian 2 or more, and zipfian "
				   "1.001 to 1000");
	*result = INT_VALUE(low + drawn);
	return true;
}

static bool
calculate(const Expr *expr, const Value *args, Value *result, GError **error)
{
	int64_t integers[MAX_ARGUMENTS] = {0};
	double doubles[MAX_ARGUMENTS] = {0};
	bool real = expr->operation >= OP_DOUBLE;

	for (int i = 0; i < expr->nargs && expr->operation < OP_INT; i++)
		real |= args[i].type == VALUE_DOUBLE;
	for (int i = 0; i < expr->nargs; i++)
		if (real ? !value_to_double(args[i], &doubles[i], error)
				 : !value_to_int(args[i], &integers[i], error))
			return false;

	if (!real)
		return on_integers(expr->operation, integers, expr->nargs, result,
						   error);
	*result = on_doubles(expr->operation, doubles, expr->nargs);
	return true;
}

static bool
evaluate_strict(const Expr *expr, Variable *variables, Prng *prng,
				Value *result, GError **error)
{
	Value args[MAX_ARGUMENTS];
	bool any_null = false;
	bool truth;

	args[0] = args[1] = args[2] = NULL_VALUE;
	for (int i = 0; i < expr->nargs; i++)
	{
		if (!expr_evaluate(expr->args[i], variables, prng, &args[i], error))
			return false;
		any_null |= args[i].type == VALUE_NULL;
	}

	if (expr->operation == OP_IS)
		*result = BOOL_VALUE(args[0].type == args[1].type &&
							 args[0].integer == args[1].integer);
	else if (any_null)
		*result = NULL_VALUE;
	else if (expr->operation == OP_SAME)
		*result = args[0];
	else if (expr->operation >= OP_RANDOM)
		return draw(expr, args, prng, result, error);
	else if (expr->operation != OP_NOT)
		return calculate(expr, args, result, error);
	else if (value_to_bool(args[0], &truth, error))
		*result = BOOL_VALUE(!truth);
	else
		return false;
	return true;
}

/* As in pgbench and unlike SQL, a NULL on the left settles the matter. */
static bool
evaluate_logic(const Expr *expr, Variable *variables, Prng *prng, Value *result,
			   GError **error)
{
	for (int i = 0; i < 2; i++)
	{
		bool truth;

		if (!expr_evaluate(expr->args[i], variables, prng, result, error))
			return false;
		if (result->type == VALUE_NULL)
			break;
		if (!value_to_bool(*result, &truth, error))
			return false;
		if (truth == (expr->operation == OP_OR))
			break;
	}
	return true;
}

bool
expr_evaluate(const Expr *expr, Variable *variables, Prng *prng, Value *result,
			  GError **error)
{
	switch (expr->operation)
	{
		case OP_CONSTANT:
			*result = expr->constant;
			return true;
		case OP_VARIABLE:
			return variable_value(&variables[expr->variable], expr->name,
								  result, error);
		case OP_AND:
		case OP_OR:
			return evaluate_logic(expr, variables, prng, result, error);
		case OP_CASE:
			return expr_evaluate(expr->args[0], variables, prng, result,
								 error) &&
				   expr_evaluate(expr->args[value_is_true(*result) ? 1 : 2],
								 variables, prng, result, error);
		default:
			return evaluate_strict(expr, variables, prng, result, error);
	}
}
