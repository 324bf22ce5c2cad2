/*
 * c_source.c
 *	  Where a C file has its functions, and which of its lines have code.
 *
 * A function is a brace at the top level that follows a parenthesis.  That
 * holds in any style of indentation, which a mailed patch may have.
 */
#include "validate/c_source.h"

#define WORD_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

typedef struct Scanner
{
	CSource *source;
	const char *text;
	const char *at;
	int braces;
	GArray *braces_at_if; /* each branch of an #if may open the same block */

	/* About the declaration at the top level that is being read */
	int first_line; /* or 0 */
	int parentheses;
	char previous; /* the first character of the last token */
	const char *word;
	const char *name; /* the word before the last list in parentheses */
	bool is_function;
	size_t body;
} Scanner;

static int
line_of(const Scanner *scanner)
{
	return (int) scanner->source->has_code->len;
}

static void
note_code(const Scanner *scanner)
{
	scanner->source->has_code->data[line_of(scanner) - 1] = true;
}

static void
advance(Scanner *scanner)
{
	if (*scanner->at && *scanner->at++ == '\n')
		g_byte_array_append(scanner->source->has_code, &(guint8){false}, 1);
}

static bool
skip_comment(Scanner *scanner)
{
	const char *at = scanner->at;
	const char *end;

	if (at[0] != '/' || (at[1] != '*' && at[1] != '/'))
		return false;
	if (at[1] == '/')
		end = strchrnul(at, '\n');
	else
		end = (end = strstr(at + 2, "*/")) ? end + 2 : strchr(at, '\0');
	while (scanner->at < end)
		advance(scanner);
	return true;
}

/* An unmatched quote, as in a scanner's patterns, ends with its line. */
static void
skip_token(Scanner *scanner)
{
	char first = *scanner->at;

	note_code(scanner);
	scanner->at += MAX(strspn(scanner->at, WORD_CHARACTERS), 1);
	if (first != '"' && first != '\'')
		return;
	while (*scanner->at && *scanner->at != first && *scanner->at != '\n')
	{
		if (*scanner->at == '\\')
			advance(scanner);
		advance(scanner);
		note_code(scanner);
	}
	scanner->at += *scanner->at == first;
}

static void
read_directive(Scanner *scanner)
{
	const char *name = scanner->at + 1 + strspn(scanner->at + 1, " \t");
	GArray *open = scanner->braces_at_if;
	bool continues = false;

	if (g_str_has_prefix(name, "if"))
		g_array_append_val(open, scanner->braces);
	else if (open->len > 0 && g_str_has_prefix(name, "el"))
		scanner->braces = g_array_index(open, int, open->len - 1);
	else if (open->len > 0 && g_str_has_prefix(name, "endif"))
		g_array_set_size(open, open->len - 1);
	while (*scanner->at && (*scanner->at != '\n' || continues))
	{
		if (*scanner->at != '\r')
			continues = *scanner->at == '\\';
		if (g_ascii_isspace(*scanner->at) || continues)
			advance(scanner);
		else if (!skip_comment(scanner))
			skip_token(scanner);
	}
	if (scanner->braces == 0 && scanner->parentheses == 0 &&
		scanner->previous != ')')
		scanner->first_line = 0;
}

static void
end_declaration(Scanner *scanner)
{
	if (scanner->is_function)
	{
		CFunction function = {
			g_strndup(scanner->name, strspn(scanner->name, WORD_CHARACTERS)),
			scanner->first_line, line_of(scanner), scanner->body};

		g_array_append_val(scanner->source->functions, function);
	}
	scanner->braces = scanner->parentheses = scanner->first_line = 0;
	scanner->name = scanner->word = NULL;
	scanner->is_function = false;
}

static void
read_top_token(Scanner *scanner, char first)
{
	if (scanner->first_line == 0)
		scanner->first_line = line_of(scanner);
	if (first == '(' && scanner->parentheses++ == 0 && scanner->word)
		scanner->name = scanner->word;
	else if (first == ')' && scanner->parentheses > 0)
		scanner->parentheses--;
	else if (first == ';' || first == '}')
		end_declaration(scanner);
	else if (first == '{')
	{
		scanner->braces = 1;
		scanner->body = scanner->at + 1 - scanner->text;
		scanner->is_function = scanner->previous == ')' && scanner->name &&
							   scanner->parentheses == 0;
	}
	scanner->word = g_ascii_isalpha(first) || first == '_' ? scanner->at : NULL;
}

static void
read_token(Scanner *scanner)
{
	char first = *scanner->at;

	if (scanner->braces == 0)
		read_top_token(scanner, first);
	else if (first == '{')
		scanner->braces++;
	else if (first == '}' && --scanner->braces == 0)
		end_declaration(scanner);
	scanner->previous = first;
	skip_token(scanner);
}

static void
function_clear(void *arg)
{
	g_free(((CFunction *) arg)->name);
}

CSource *
c_source_read(const char *text)
{
	CSource *source = g_new(CSource, 1);
	g_autoptr(GArray) braces_at_if = g_array_new(FALSE, FALSE, sizeof(int));
	Scanner scanner = {.source = source,
					   .text = text,
					   .at = text,
					   .braces_at_if = braces_at_if};

	source->functions = g_array_new(FALSE, FALSE, sizeof(CFunction));
	g_array_set_clear_func(source->functions, function_clear);
	source->has_code =
		g_byte_array_append(g_byte_array_new(), &(guint8){false}, 1);
	while (*scanner.at)
	{
		if (g_ascii_isspace(*scanner.at))
			advance(&scanner);
		else if (*scanner.at == '#' &&
				 !c_source_has_code(source, line_of(&scanner)))
			read_directive(&scanner);
		else if (!skip_comment(&scanner))
			read_token(&scanner);
	}
	return source;
}

void
c_source_free(CSource *source)
{
	g_array_unref(source->functions);
	g_byte_array_unref(source->has_code);
	g_free(source);
}

bool
c_source_has_code(const CSource *source, int line)
{
	return line > 0 && (guint) line <= source->has_code->len &&
		   source->has_code->data[line - 1];
}

static int
compare_with_function(const void *line, const void *arg)
{
	const CFunction *function = arg;

	return (*(const int *) line > function->last) -
		   (*(const int *) line < function->first);
}

const char *
c_source_function_at(const CSource *source, int line)
{
	const GArray *all = source->functions;
	const CFunction *function =
		all->len > 0 ? bsearch(&line, all->data, all->len, sizeof(CFunction),
							   compare_with_function)
					 : NULL;

	return function ? function->name : NULL;
}
