/*
 * compiler.h
 *	  What the scanner and the grammar of scripts call on.
 */
#ifndef DRIVER_COMPILER_H
#define DRIVER_COMPILER_H

#include "driver/program.h"

typedef struct Compiler
{
	Program *program;
	const char *script;
	GError *error; /* the first */
	bool has_work; /* the script does more than calculate */

	/* The scanner's */
	int line;		  /* where it has got to */
	int command_line; /* where the current command starts */
	int tokens;
	GString *sql;
	int parentheses;
	int comment_depth;
	const char *dollar_tag;
} Compiler;

/* compiler.c; whatever these return lives as long as the program */
extern void compiler_error(Compiler *compiler, const char *format, ...)
	G_GNUC_PRINTF(2, 3);
extern void compiler_unsupported(Compiler *compiler, const char *what);
extern const char *compiler_keep(Compiler *compiler, const char *text);

extern Expr *make_constant(Compiler *compiler, Value value);
extern Expr *make_variable(Compiler *compiler, const char *name);
extern Expr *make_operation(Compiler *compiler, Operation operation,
							Expr *first, Expr *second);
extern Expr *add_argument(Compiler *compiler, Expr *call, Expr *argument);
extern Expr *resolve_call(Compiler *compiler, const char *name, Expr *call);

extern int emit(Compiler *compiler, Step step);
extern void emit_sql(Compiler *compiler, const char *sql);
extern void emit_copy(Compiler *compiler, const char *arguments);
extern void attach_rows(Compiler *compiler, const char *rows);
extern void emit_set(Compiler *compiler, const char *name, const Expr *expr);
extern void emit_sleep(Compiler *compiler, const char *amount,
					   const char *unit);
extern void capture_results(Compiler *compiler, const char *prefix, bool all);

/* Is this a COPY or a \copy whose rows follow it in the script? */
extern bool has_inline_rows(const char *command);

/* Makes a jump that was emitted earlier lead to the next step. */
extern void land_jump(Compiler *compiler, int jump);

/* The script has ended inside the branch that this jump would skip. */
extern void missing_endif(Compiler *compiler, int jump);

/* scanner.l */
extern void compiler_parse(Compiler *compiler, const char *text);

#endif /* DRIVER_COMPILER_H */
