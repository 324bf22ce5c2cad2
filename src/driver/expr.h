/*
 * expr.h
 *	  The expressions of scripts.
 */
#ifndef DRIVER_EXPR_H
#define DRIVER_EXPR_H

#include "driver/prng.h"
#include "driver/value.h"

#define MAX_ARGUMENTS 16

typedef enum Operation
{
	OP_CONSTANT,
	OP_VARIABLE,

	/* These evaluate only the arguments that they need. */
	OP_AND,
	OP_OR,
	OP_CASE, /* condition, then, else */

	/* The rest give NULL for a NULL argument, except for this. */
	OP_IS,
	OP_NOT,
	OP_SAME,

	/* On doubles if any argument is one, else on integers */
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_EQUAL,
	OP_UNEQUAL,
	OP_LESS,
	OP_LESS_EQUAL,
	OP_ABS,
	OP_LEAST,
	OP_GREATEST,

	/* On integers */
	OP_INT,
	OP_MOD,
	OP_BIT_AND,
	OP_BIT_OR,
	OP_BIT_XOR,
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,
	OP_FNV1A,
	OP_MURMUR2,
	OP_PERMUTE,

	/* On doubles */
	OP_DOUBLE,
	OP_PI,
	OP_SQRT,
	OP_LN,
	OP_EXP,
	OP_POW,

	/* On a range of integers, and perhaps a double */
	OP_RANDOM,
	OP_EXPONENTIAL,
	OP_GAUSSIAN,
	OP_ZIPFIAN,
} Operation;

typedef struct Expr
{
	Operation operation;
	Value constant;
	int variable;	  /* an index... */
	const char *name; /* ...and its name */
	int depth;
	int nargs;
	struct Expr *args[MAX_ARGUMENTS];
} Expr;

typedef struct Function
{
	const char *name;
	Operation operation;
	int min_args;
	int max_args;
	bool seeded; /* the last argument defaults to :default_seed */
} Function;

/* NULL if there is none of that name. */
extern const Function *expr_function(const char *name);

extern bool expr_evaluate(const Expr *expr, Variable *variables, Prng *prng,
						  Value *result, GError **error);

#endif /* DRIVER_EXPR_H */
