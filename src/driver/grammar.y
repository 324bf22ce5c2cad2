/*
 * grammar.y
 *	  The grammar of pgbench scripts.
 */

%code requires {
#include "driver/compiler.h"
}

%code provides {
extern int	script_lex(SCRIPT_STYPE *value, void *scanner);
}

%code {
#define OPERATION(op, a, b) make_operation(compiler, op, a, b)
#define CONSTANT(value) make_constant(compiler, value)
#define NEGATION(a) OPERATION(OP_NOT, a, NULL)
#define CHOICE(condition, then, otherwise) \
	add_argument(compiler, OPERATION(OP_CASE, condition, then), otherwise)
#define EMIT(...) emit(compiler, (Step){__VA_ARGS__})

static void
script_error(void *scanner, Compiler *compiler, const char *message)
{
	/* That is what Bison says when its stack is full. */
	if (streq(message, "memory exhausted"))
		message = "expressions or branches are nested too deeply";
	compiler_error(compiler, "%s", message);
}
}

%define api.prefix {script_}
%define api.pure full
%define api.token.prefix {T_}
%define api.value.type union
%define parse.error verbose
%expect 0
%param {void *scanner}
%parse-param {Compiler *compiler}

%token END_OF_FILE 0 "end of file"
%token <const char *> SQL "SQL statement" WORD "word" NAME "name" VARIABLE "variable"
%token <Value> NUMBER "number" TRUTH "TRUE, FALSE or NULL"
%token EOL "end of line" MIN_MAGNITUDE "9223372036854775808" UNKNOWN "character"
%token SET "\\set" SLEEP "\\sleep" GSET "\\gset" ASET "\\aset" SHELL "\\shell"
%token IF "\\if" ELIF "\\elif" ELSE "\\else" ENDIF "\\endif"
%token STARTPIPELINE "\\startpipeline" SYNCPIPELINE "\\syncpipeline"
%token ENDPIPELINE "\\endpipeline"
%token <const char *> COPY "\\copy" ROWS "rows of a COPY"
%token CASE WHEN THEN OTHERWISE "ELSE" END

%left OR
%left AND
%precedence NOT
%nonassoc IS ISNULL NOTNULL
%nonassoc '<' '>' '=' LE "<=" GE ">=" NE "<>"
%left '|' '#' '&' '~' SHL "<<" SHR ">>"
%left '+' '-'
%left '*' '/' '%'
%precedence SIGN

%type <Expr *> expr arguments cases
%type <const char *> prefix
%type <int> condition skip
%type <bool> endif

%%

commands: %empty | commands command;

command:
	  statement
	| statement ROWS				{ attach_rows(compiler, $2); }
	| statement GSET prefix EOL		{ capture_results(compiler, $3, false); }
	| statement ASET prefix EOL		{ capture_results(compiler, $3, true); }
	| SET WORD expr EOL				{ emit_set(compiler, $2, $3); }
	| SLEEP WORD EOL				{ emit_sleep(compiler, $2, NULL); }
	| SLEEP WORD WORD EOL			{ emit_sleep(compiler, $2, $3); }
	| SHELL words EOL				{
										compiler_unsupported(compiler, "the shell");
										compiler->program->uses_shell = true;
									}
	| STARTPIPELINE EOL				{ EMIT(.kind = STEP_PIPELINE_START); }
	| SYNCPIPELINE EOL				{ EMIT(.kind = STEP_PIPELINE_SYNC); }
	| ENDPIPELINE EOL				{ EMIT(.kind = STEP_PIPELINE_END); }
	| IF branches
	;

statement:
	  SQL							{ emit_sql(compiler, $1); }
	| COPY							{ emit_copy(compiler, $1); }
	;

prefix: %empty { $$ = ""; } | WORD;

words: WORD | words WORD;

/* A failed condition jumps past its branch, and a branch past the others. */
branches:
	  condition commands endif		{ land_jump(compiler, $1); if (!$3) missing_endif(compiler, $1); }
	| condition commands ELIF skip	{ land_jump(compiler, $1); }
	  branches						{ land_jump(compiler, $4); }
	| condition commands ELSE skip	{ land_jump(compiler, $1); }
	  EOL commands endif			{ land_jump(compiler, $4); if (!$8) missing_endif(compiler, $1); }
	;

endif: ENDIF EOL { $$ = true; } | END_OF_FILE { $$ = false; };

condition: expr EOL					{ $$ = EMIT(.kind = STEP_JUMP_UNLESS, .expr = $1); };

skip: %empty						{ $$ = EMIT(.kind = STEP_JUMP); };

expr:
	  NUMBER						{ $$ = CONSTANT($1); }
	| TRUTH							{ $$ = CONSTANT($1); }
	| VARIABLE						{ $$ = make_variable(compiler, $1); }
	| '(' expr ')'					{ $$ = $2; }
	| NAME '(' ')'					{ $$ = resolve_call(compiler, $1, OPERATION(OP_SAME, NULL, NULL)); }
	| NAME '(' arguments ')'		{ $$ = resolve_call(compiler, $1, $3); }
	| CASE cases					{ $$ = $2; }
	| '+' expr %prec SIGN			{ $$ = $2; }
	| '-' expr %prec SIGN			{ $$ = OPERATION(OP_SUBTRACT, CONSTANT(INT_VALUE(0)), $2); }
	| '-' MIN_MAGNITUDE				{ $$ = CONSTANT(INT_VALUE(INT64_MIN)); }
	| '~' expr						{ $$ = OPERATION(OP_BIT_XOR, CONSTANT(INT_VALUE(-1)), $2); }
	| NOT expr						{ $$ = NEGATION($2); }
	| expr '+' expr					{ $$ = OPERATION(OP_ADD, $1, $3); }
	| expr '-' expr					{ $$ = OPERATION(OP_SUBTRACT, $1, $3); }
	| expr '*' expr					{ $$ = OPERATION(OP_MULTIPLY, $1, $3); }
	| expr '/' expr					{ $$ = OPERATION(OP_DIVIDE, $1, $3); }
	| expr '%' expr					{ $$ = OPERATION(OP_MOD, $1, $3); }
	| expr '&' expr					{ $$ = OPERATION(OP_BIT_AND, $1, $3); }
	| expr '|' expr					{ $$ = OPERATION(OP_BIT_OR, $1, $3); }
	| expr '#' expr					{ $$ = OPERATION(OP_BIT_XOR, $1, $3); }
	| expr SHL expr					{ $$ = OPERATION(OP_SHIFT_LEFT, $1, $3); }
	| expr SHR expr					{ $$ = OPERATION(OP_SHIFT_RIGHT, $1, $3); }
	| expr '=' expr					{ $$ = OPERATION(OP_EQUAL, $1, $3); }
	| expr NE expr					{ $$ = OPERATION(OP_UNEQUAL, $1, $3); }
	| expr '<' expr					{ $$ = OPERATION(OP_LESS, $1, $3); }
	| expr '>' expr					{ $$ = OPERATION(OP_LESS, $3, $1); }
	| expr LE expr					{ $$ = OPERATION(OP_LESS_EQUAL, $1, $3); }
	| expr GE expr					{ $$ = OPERATION(OP_LESS_EQUAL, $3, $1); }
	| expr AND expr					{ $$ = OPERATION(OP_AND, $1, $3); }
	| expr OR expr					{ $$ = OPERATION(OP_OR, $1, $3); }
	| expr IS TRUTH					{ $$ = OPERATION(OP_IS, $1, CONSTANT($3)); }
	| expr IS NOT TRUTH				{ $$ = NEGATION(OPERATION(OP_IS, $1, CONSTANT($4))); }
	| expr ISNULL					{ $$ = OPERATION(OP_IS, $1, CONSTANT(NULL_VALUE)); }
	| expr NOTNULL					{ $$ = NEGATION(OPERATION(OP_IS, $1, CONSTANT(NULL_VALUE))); }
	;

arguments:
	  expr							{ $$ = OPERATION(OP_SAME, $1, NULL); }
	| arguments ',' expr			{ $$ = add_argument(compiler, $1, $3); }
	;

cases:
	  WHEN expr THEN expr END		{ $$ = CHOICE($2, $4, CONSTANT(NULL_VALUE)); }
	| WHEN expr THEN expr OTHERWISE expr END { $$ = CHOICE($2, $4, $6); }
	| WHEN expr THEN expr cases		{ $$ = CHOICE($2, $4, $5); }
	;
