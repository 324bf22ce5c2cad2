/*
 * compiler.c
 *	  Building a program's expressions and steps, as the grammar finds them.
 *
 * After an error these still return something, so that the grammar need not
 * check.  The program is then thrown away.
 */
#include "driver/compiler.h"

#include "common/text.h"

/* Evaluation recurses this deep at most. */
#define MAX_DEPTH 500

/* The protocol has 16 bits to count a statement's parameters. */
#define MAX_PLACEHOLDERS 65535

/* How the statements start that EXPLAIN takes, after any comments */
#define PLANNABLE                                                              \
	"(?is)^(?:\\s|\\(|/\\*.*?\\*/)*+"                                          \
	"(select|with|values|table|insert|update|delete|merge|execute)\\b"

/* A table or a query, the direction, the file, and the options */
#define COPY_ARGUMENTS                                                         \
	"(?i)^\\s*(\\(.*\\)|[^(].*?)\\s*\\b(from|to)\\b\\s*"                       \
	"('(?:[^']|'')*'|[^\\s;']+)(.*)"

Program *
program_new(void)
{
	Program *program = g_new0(Program, 1);

	program->steps = g_array_new(FALSE, FALSE, sizeof(Step));
	program->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
	program->variables =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	program->memory = g_ptr_array_new_with_free_func(g_free);
	return program;
}

void
program_free(Program *program)
{
	g_array_unref(program->steps);
	g_array_unref(program->entries);
	g_hash_table_unref(program->variables);
	g_ptr_array_unref(program->memory);
	g_free(program->unsupported);
	g_free(program);
}

int
program_variable(const Program *program, const char *name)
{
	return GPOINTER_TO_INT(g_hash_table_lookup(program->variables, name)) - 1;
}

static void *
own(Compiler *compiler, void *memory)
{
	g_ptr_array_add(compiler->program->memory, memory);
	return memory;
}

const char *
compiler_keep(Compiler *compiler, const char *text)
{
	return own(compiler, g_strdup(text));
}

bool
program_add(Program *program, const Script *script, GError **error)
{
	g_autoptr(GString) sql = g_string_new(NULL);
	Compiler compiler = {
		.program = program, .line = 1, .command_line = 1, .sql = sql};
	Entry entry = {(int) program->steps->len, script->weight};
	bool continues = program->in_turn && program->entries->len > 0;

	/* A jump to the end of the last script then leads to this one. */
	if (continues)
		g_array_set_size(program->steps, program->steps->len - 1);

	compiler.script = compiler_keep(&compiler, script->name);
	compiler_parse(&compiler, script->text);
	if (!compiler.has_work)
		compiler_error(&compiler, "the script has no SQL statement");
	if (compiler.error)
	{
		g_propagate_error(error, compiler.error);
		return false;
	}

	emit(&compiler, (Step){.kind = STEP_END});
	if (continues)
		return true;
	g_array_append_val(program->entries, entry);
	program->total_weight += script->weight;
	return true;
}

void
compiler_error(Compiler *compiler, const char *format, ...)
{
	g_autofree char *message = NULL;
	va_list args;

	va_start(args, format);
	message = g_strdup_vprintf(format, args);
	va_end(args);
	if (!compiler->error)
		refuse(&compiler->error, "%s:%d: %s", compiler->script,
			   compiler->command_line, message);
}

void
compiler_unsupported(Compiler *compiler, const char *what)
{
	compiler->has_work = true;
	if (!compiler->program->unsupported)
		compiler->program->unsupported =
			g_strdup_printf("%s uses %s", compiler->script, what);
}

static int
variable_index(Compiler *compiler, const char *name)
{
	GHashTable *variables = compiler->program->variables;

	if (!g_hash_table_contains(variables, name))
		g_hash_table_insert(variables, g_strdup(name),
							GUINT_TO_POINTER(g_hash_table_size(variables) + 1));
	return program_variable(compiler->program, name);
}

/* The length of the variable's name that text starts with; 0 if none does. */
static size_t
name_length(const char *text)
{
	size_t length = 0;

	while (g_ascii_isalnum(text[length]) || text[length] == '_' ||
		   (text[length] & 0x80))
		length++;
	return g_ascii_isdigit(text[0]) ? 0 : length;
}

Expr *
make_operation(Compiler *compiler, Operation operation, Expr *first,
			   Expr *second)
{
	Expr *expr = own(compiler, g_new0(Expr, 1));

	expr->operation = operation;
	if (first)
		add_argument(compiler, expr, first);
	return second ? add_argument(compiler, expr, second) : expr;
}

Expr *
make_constant(Compiler *compiler, Value value)
{
	Expr *expr = make_operation(compiler, OP_CONSTANT, NULL, NULL);

	expr->constant = value;
	return expr;
}

Expr *
make_variable(Compiler *compiler, const char *name)
{
	Expr *expr = make_operation(compiler, OP_VARIABLE, NULL, NULL);

	expr->variable = variable_index(compiler, name);
	expr->name = name;
	return expr;
}

Expr *
add_argument(Compiler *compiler, Expr *call, Expr *argument)
{
	if (call->nargs == MAX_ARGUMENTS)
		compiler_error(compiler, "a function takes at most %d arguments",
					   MAX_ARGUMENTS);
	else if (argument->depth == MAX_DEPTH)
		compiler_error(compiler, "an expression may be %d levels deep at most",
					   MAX_DEPTH);
	else
	{
		call->args[call->nargs++] = argument;
		call->depth = MAX(call->depth, argument->depth + 1);
	}
	return call;
}

Expr *
resolve_call(Compiler *compiler, const char *name, Expr *call)
{
	const Function *function = expr_function(name);

	if (!function)
		compiler_error(compiler, "there is no function %s()", name);
	else if (call->nargs < function->min_args ||
			 call->nargs > function->max_args)
		compiler_error(compiler, "%s() cannot take %d arguments", name,
					   call->nargs);
	else
	{
		call->operation = function->operation;
		if (function->seeded && call->nargs < function->max_args)
			add_argument(compiler, call,
						 make_variable(compiler, "default_seed"));
	}
	return call;
}

int
emit(Compiler *compiler, Step step)
{
	compiler->has_work |= step.kind == STEP_SQL || step.kind == STEP_SLEEP;
	step.script = compiler->script;
	step.line = compiler->command_line;
	g_array_append_val(compiler->program->steps, step);
	return (int) compiler->program->steps->len - 1;
}

void
land_jump(Compiler *compiler, int jump)
{
	GArray *steps = compiler->program->steps;

	g_array_index(steps, Step, jump).target = (int) steps->len;
}

void
missing_endif(Compiler *compiler, int jump)
{
	compiler->command_line =
		g_array_index(compiler->program->steps, Step, jump).line;
	compiler_error(compiler, "this branch has no \\endif");
}

/* As pgbench does, this finds variables even inside quotes. */
static void
emit_statement(Compiler *compiler, const char *sql)
{
	GArray *found = g_array_new(FALSE, FALSE, sizeof(Placeholder));
	GString *numbered = g_string_new(NULL);
	Step step = {.kind = STEP_SQL, .sql = sql};
	size_t copied = 0;

	for (const char *colon = sql; (colon = strchr(colon, ':'));)
	{
		size_t length = name_length(colon + 1);
		g_autofree char *name = g_strndup(colon + 1, length);
		Placeholder place = {0, colon - sql, colon - sql + 1 + length};

		colon += length > 0 ? 1 + length : strspn(colon, ":");
		if (length == 0)
			continue;
		place.variable = variable_index(compiler, name);
		g_array_append_val(found, place);
		g_string_append_len(numbered, sql + copied,
							(gssize) (place.start - copied));
		g_string_append_printf(numbered, "$%u", found->len);
		copied = place.end;
	}
	g_string_append(numbered, sql + copied);
	if (found->len > MAX_PLACEHOLDERS)
		compiler_error(compiler,
					   "a statement may use variables %d times at most",
					   MAX_PLACEHOLDERS);

	step.statement_name =
		own(compiler, g_strdup_printf("step%u", compiler->program->steps->len));
	step.nplaceholders = (int) found->len;
	step.placeholders = own(compiler, g_array_free(found, FALSE));
	step.numbered_sql = own(compiler, g_string_free(numbered, FALSE));
	emit(compiler, step);
}

static Step *
last_step(const Compiler *compiler)
{
	GArray *steps = compiler->program->steps;

	return &g_array_index(steps, Step, steps->len - 1);
}

/* A script may have a million statements, so most are spared the regex. */
static bool
is_copy(const char *command, const char *pattern)
{
	return g_ascii_strncasecmp(command + (*command == '\\'), "copy", 4) == 0 &&
		   text_matches(pattern, command);
}

bool
has_inline_rows(const char *command)
{
	return is_copy(command, "(?i)\\bfrom\\s+stdin\\b");
}

void
emit_sql(Compiler *compiler, const char *sql)
{
	if (compiler->program->plans_only && text_matches(PLANNABLE, sql))
		sql = own(compiler, g_strconcat("EXPLAIN (SUMMARY) ", sql, NULL));
	compiler->program->copies |=
		is_copy(sql, "(?i)\\b(from\\s+stdin|to\\s+stdout)\\b");
	emit_statement(compiler, sql);
}

static const char *
unquote(Compiler *compiler, const char *word)
{
	GString *text;

	if (*word != '\'')
		return compiler_keep(compiler, word);
	text = g_string_new_len(word + 1, (gssize) strlen(word) - 2);
	g_string_replace(text, "''", "'", 0);
	return own(compiler, g_string_free(text, FALSE));
}

void
emit_copy(Compiler *compiler, const char *arguments)
{
	g_auto(GStrv) parts =
		g_regex_split_simple(COPY_ARGUMENTS, arguments, G_REGEX_RAW, 0);
	bool is_valid = g_strv_length(parts) >= 5 &&
					!text_matches("(?i)^(program|pstdin)$", parts[3]);
	bool is_in = is_valid && g_ascii_strcasecmp(parts[2], "from") == 0;

	if (!is_valid ||
		(!is_in && !text_matches("(?i)^(p?stdout|'?/dev/null'?)$", parts[3])))
	{
		compiler_error(compiler,
					   "\\copy in a script takes \"from FILE\", \"from stdin\" "
					   "or \"to stdout\"; for more, run psql with --program");
		emit_statement(compiler, "");
		return;
	}
	emit_sql(compiler,
			 own(compiler, g_strdup_printf("COPY %s %s %s", parts[1],
										   is_in ? "FROM STDIN" : "TO STDOUT",
										   parts[4])));
	if (is_in && g_ascii_strcasecmp(parts[3], "stdin") != 0)
		last_step(compiler)->copy_file = unquote(compiler, parts[3]);
}

void
attach_rows(Compiler *compiler, const char *rows)
{
	last_step(compiler)->copy_rows = rows;
}

void
emit_set(Compiler *compiler, const char *name, const Expr *expr)
{
	if (name_length(name) != strlen(name))
		compiler_error(compiler, "\"%s\" cannot be the name of a variable",
					   name);
	emit(compiler, (Step){.kind = STEP_SET,
						  .expr = expr,
						  .target = variable_index(compiler, name)});
}

void
emit_sleep(Compiler *compiler, const char *amount, const char *unit)
{
	Step step = {.kind = STEP_SLEEP};
	char *rest = NULL;

	if (amount[0] == ':')
		step.expr = make_variable(compiler, amount + 1);
	else
		step.expr = make_constant(
			compiler, INT_VALUE(g_ascii_strtoll(amount, &rest, 10)));
	if (!unit)
		unit = rest && *rest ? rest : "s";
	else if (rest && *rest)
		unit = "";

	step.unit = g_ascii_strcasecmp(unit, "s") == 0	  ? 1
				: g_ascii_strcasecmp(unit, "ms") == 0 ? 1e-3
				: g_ascii_strcasecmp(unit, "us") == 0 ? 1e-6
													  : 0;
	if (step.unit == 0 || rest == amount)
		compiler_error(
			compiler,
			"\\sleep takes a whole number or a variable, then us, ms or s");
	emit(compiler, step);
}

/* The grammar has just emitted the statement. */
void
capture_results(Compiler *compiler, const char *prefix, bool all)
{
	Step *step = last_step(compiler);

	if (compiler->program->plans_only)
		compiler_error(compiler, "\\gset and \\aset get no rows when queries "
								 "are only planned; use \\set or -D instead");
	step->capture = prefix;
	step->capture_all = all;
}
