/*
 * scanner.l
 *	  The scanner of pgbench scripts.
 *
 * A statement is one token.  It ends at a semicolon or a backslash that is
 * outside quotes and comments; a semicolon must be outside parentheses too.
 */

%{
#include "driver/grammar.h"
#include "driver/hints.h"

/* A token can become a few hundred bytes of the program. */
#define MAX_TOKENS 1000000

#define YYSTYPE SCRIPT_STYPE
#define YY_EXTRA_TYPE Compiler *
#define YY_DECL static int next_token(YYSTYPE *yylval_param, yyscan_t yyscanner)
#define YY_USER_ACTION count_lines(yyextra, yytext);

#define KEEP() g_string_append_len(yyextra->sql, yytext, yyleng)
#define TEXT_TOKEN(token, text) \
	(yylval->T_##token = compiler_keep(yyextra, text), T_##token)
#define VALUE_TOKEN(token, value) (yylval->T_##token = (value), T_##token)
#define COMMAND(token, state) \
	(yyextra->command_line = yyextra->line, BEGIN(state), T_##token)
#define STATEMENT() (BEGIN(INITIAL), TEXT_TOKEN(SQL, g_strchomp(yyextra->sql->str)))
#define ROWS() (BEGIN(INITIAL), TEXT_TOKEN(ROWS, yyextra->sql->str))
#define FAILURE(...) (compiler_error(yyextra, __VA_ARGS__), BEGIN(INITIAL), T_UNKNOWN)

/* The same, where the script was probably written for psql */
#define PSQL_FAILURE(hint, ...) \
	(yyextra->error ? FAILURE(__VA_ARGS__) \
	 : ((void) FAILURE(__VA_ARGS__), error_hint(&yyextra->error, "%s", hint), T_UNKNOWN))

static void
count_lines(Compiler *compiler, const char *text)
{
	for (; *text; text++)
		compiler->line += *text == '\n';
}
%}

%option 8bit bison-bridge case-insensitive never-interactive nodefault
%option noinput nounput noyywrap reentrant warn prefix="script_"

%x STATEMENT_TEXT QUOTED ESCAPED_QUOTED DOUBLE_QUOTED DOLLAR_QUOTED COMMENT
%x WORDS TARGET EXPRESSION BEFORE_ROWS COPY_ROWS

blank		[ \t\r\f\v]
letter		[a-z_\x80-\xff]
alnum		[a-z_\x80-\xff0-9]
exponent	e[-+]?[0-9]+
dollar_tag	\$({letter}{alnum}*)?\$

%%

{blank}+|\n|--.*	;
\\set				return COMMAND(SET, TARGET);
\\if				return COMMAND(IF, EXPRESSION);
\\elif				return COMMAND(ELIF, EXPRESSION);
\\else				return COMMAND(ELSE, WORDS);
\\endif				return COMMAND(ENDIF, WORDS);
\\sleep				return COMMAND(SLEEP, WORDS);
\\gset				return COMMAND(GSET, WORDS);
\\aset				return COMMAND(ASET, WORDS);
\\(set)?shell		return COMMAND(SHELL, WORDS);
\\startpipeline		return COMMAND(STARTPIPELINE, WORDS);
\\syncpipeline		return COMMAND(SYNCPIPELINE, WORDS);
\\endpipeline		return COMMAND(ENDPIPELINE, WORDS);
\\copy({blank}|\().*	{
						yyextra->command_line = yyextra->line;
						g_string_truncate(yyextra->sql, 0);
						if (has_inline_rows(yytext))
							BEGIN(BEFORE_ROWS);
						return TEXT_TOKEN(COPY, yytext + strlen("\\copy"));
					}
\\{alnum}*			{
						yyextra->command_line = yyextra->line;
						return PSQL_FAILURE(HINT_SPLIT_SCRIPT, "there is no command %s", yytext);
					}
\\!					{
						yyextra->command_line = yyextra->line;
						return PSQL_FAILURE(HINT_SPLIT_SCRIPT, "there is no command \\!");
					}
{alnum}+=[*!]?[#>]" "	{
						yyextra->command_line = yyextra->line;
						return PSQL_FAILURE("take out the prompts and the output; " HINT_SPLIT_SCRIPT,
											"this line starts with a psql prompt");
					}
\\[;:]|.			{
						yyless(0);
						g_string_truncate(yyextra->sql, 0);
						yyextra->parentheses = 0;
						yyextra->command_line = yyextra->line;
						BEGIN(STATEMENT_TEXT);
					}
<INITIAL><<EOF>>	return T_END_OF_FILE;

<STATEMENT_TEXT>{
	;				{
						KEEP();
						if (yyextra->parentheses <= 0)
						{
							int			token = STATEMENT();

							if (has_inline_rows(yyextra->sql->str))
								BEGIN(BEFORE_ROWS);
							g_string_truncate(yyextra->sql, 0);
							return token;
						}
					}
	\\[;:]			g_string_append_c(yyextra->sql, yytext[1]);
	\\				{ yyless(0); return STATEMENT(); }
	<<EOF>>			return STATEMENT();
	--.*			;
	"("				{ KEEP(); yyextra->parentheses++; }
	")"				{ KEEP(); yyextra->parentheses--; }
	'				{ KEEP(); BEGIN(QUOTED); }
	e'				{ KEEP(); BEGIN(ESCAPED_QUOTED); }
	\"				{ KEEP(); BEGIN(DOUBLE_QUOTED); }
	"/*"			{ KEEP(); yyextra->comment_depth = 1; BEGIN(COMMENT); }
	{dollar_tag}	{
						KEEP();
						yyextra->dollar_tag = compiler_keep(yyextra, yytext);
						BEGIN(DOLLAR_QUOTED);
					}
	begin({blank}|\n)+atomic { KEEP(); compiler_unsupported(yyextra, "BEGIN ATOMIC"); }
	{letter}({alnum}|\$)*|.|\n	KEEP();
}

<QUOTED>[^']+						|
<ESCAPED_QUOTED>[^'\\]+|''|\\(.|\n)?	|
<DOUBLE_QUOTED>[^"]+				|
<DOLLAR_QUOTED>[^$]+|\$				|
<COMMENT>[^*/]+|[*/]				KEEP();

<QUOTED,ESCAPED_QUOTED>'			|
<DOUBLE_QUOTED>\"					{ KEEP(); BEGIN(STATEMENT_TEXT); }

<DOLLAR_QUOTED>{dollar_tag}	{
						/* Another tag's last $ may be the first of ours. */
						if (streq(yytext, yyextra->dollar_tag))
							BEGIN(STATEMENT_TEXT);
						else
							yyless(yyleng - 1);
						KEEP();
					}
<COMMENT>"/*"		{ KEEP(); yyextra->comment_depth++; }
<COMMENT>"*/"		{ KEEP(); if (--yyextra->comment_depth == 0) BEGIN(STATEMENT_TEXT); }

<QUOTED,ESCAPED_QUOTED,DOUBLE_QUOTED,DOLLAR_QUOTED,COMMENT><<EOF>> {
						return FAILURE("a quotation or comment is never closed");
					}

<BEFORE_ROWS>{blank}*(--.*)?\n?	BEGIN(COPY_ROWS);
<BEFORE_ROWS>.		return FAILURE("the rows of a COPY must start on the next line");
<COPY_ROWS>\\\.\n?	return ROWS();
<COPY_ROWS>.*\n|.+	KEEP();
<BEFORE_ROWS,COPY_ROWS><<EOF>>	return ROWS();

<WORDS,TARGET,EXPRESSION>{
	{blank}+|\\\n	;
	\n				{ BEGIN(INITIAL); return T_EOL; }
	<<EOF>>			{ BEGIN(INITIAL); return T_EOL; }
}

<WORDS,TARGET>([^ \t\r\f\v\n\\]|\\[^ \t\r\f\v\n])+|\\ {
						if (YY_START == TARGET)
							BEGIN(EXPRESSION);
						return TEXT_TOKEN(WORD, yytext);
					}

<EXPRESSION>{
	[-+*/%=<>&|#~(),]	return yytext[0];
	"<>"|"!="		return T_NE;
	"<="			return T_LE;
	">="			return T_GE;
	"<<"			return T_SHL;
	">>"			return T_SHR;
	and				return T_AND;
	or				return T_OR;
	not				return T_NOT;
	is				return T_IS;
	isnull			return T_ISNULL;
	notnull			return T_NOTNULL;
	case			return T_CASE;
	when			return T_WHEN;
	then			return T_THEN;
	else			return T_OTHERWISE;
	end				return T_END;
	null			return VALUE_TOKEN(TRUTH, NULL_VALUE);
	true			return VALUE_TOKEN(TRUTH, BOOL_VALUE(true));
	false			return VALUE_TOKEN(TRUTH, BOOL_VALUE(false));
	:{alnum}+		return TEXT_TOKEN(VARIABLE, yytext + 1);
	{letter}{alnum}*	return TEXT_TOKEN(NAME, yytext);
	9223372036854775808	return T_MIN_MAGNITUDE;
	([0-9]+\.?[0-9]*|\.[0-9]+){exponent}? {
						Value		number;

						if (value_from_text(yytext, &number))
							return VALUE_TOKEN(NUMBER, number);
						return FAILURE("%s is out of range", yytext);
					}
	['`]			return PSQL_FAILURE(HINT_SPLIT_SCRIPT, "an expression cannot hold \"%s\"", yytext);
	.				return FAILURE("an expression cannot hold \"%s\"", yytext);
}

%%

/* After an error the text seems to end: only the first is reported. */
int
script_lex(YYSTYPE *value, void *scanner)
{
	Compiler   *compiler = yyget_extra(scanner);

	if (++compiler->tokens > MAX_TOKENS)
		compiler_error(compiler, "the script is too long: the limit is %d statements, "
					   "words and operators", MAX_TOKENS);
	return compiler->error ? T_END_OF_FILE : next_token(value, scanner);
}

void
compiler_parse(Compiler *compiler, const char *text)
{
	yyscan_t	scanner;

	if (yylex_init_extra(compiler, &scanner) != 0)
		g_error("out of memory");
	yy_scan_string(text, scanner);
	script_parse(scanner, compiler);
	yylex_destroy(scanner);
}
