/*
 * conditionals.c
 *	  The branches of #if in a source file.
 *
 * No condition is evaluated here.  Only the compiler knows which hold.
 */
#include "validate/conditionals.h"

#include "common/text.h"

#define LONGEST_CONDITION 100

/* The compiler never sees these parts of a catalog's header; genbki.pl does. */
#define FOR_GENBKI "^#ifdef (CATALOG_VARLEN|EXPOSE_TO_CLIENT_CODE)$"

#define IF_DEFINED "^#if(def| defined)"
#define IF_UNDEFINED "^#ifndef|^#if !"

/* An #if whose #endif is still to come */
typedef struct OpenIf
{
	int line;
	char *directive;
	Conditional *outer;
	Conditional *branch; /* NULL if every build takes it */
} OpenIf;

static void
branch_free(void *arg)
{
	Conditional *branch = arg;

	g_free(branch->condition);
	g_free(branch);
}

static void
open_clear(void *arg)
{
	g_free(((OpenIf *) arg)->directive);
}

/*
 * The next line as the preprocessor takes it: joined to those that continue it,
 * without comments, and with single spaces.  Advances *at and *line.
 */
static char *
next_line(const char **at, int *line)
{
	GString *text = g_string_new(NULL);
	const char *c = *at;
	char quote = '\0';
	bool in_block = false;
	bool in_rest = false;

	for (; *c && (*c != '\n' || in_block); c++)
	{
		if (c[0] == '\\' && c[1 + (c[1] == '\r')] == '\n')
			c = strchr(c, '\n');
		else if (in_block)
		{
			in_block = !(c[0] == '*' && c[1] == '/');
			c += !in_block;
		}
		else if (in_rest)
			continue;
		else if (!quote && c[0] == '/' && (c[1] == '*' || c[1] == '/'))
			*(*++c == '*' ? &in_block : &in_rest) = true;
		else if (c[0] == '\\' && c[1] && c[1] != '\\' && c[1] != quote)
			g_string_append_c(text, *c);
		else if (c[0] == '\\' && c[1])
			g_string_append_len(text, c++, 2);
		else if (!g_ascii_isspace(*c))
		{
			if (*c == quote)
				quote = '\0';
			else if (!quote && (*c == '"' || *c == '\''))
				quote = *c;
			g_string_append_c(text, *c);
		}
		else if (text->len > 0 && !strchr(" #", text->str[text->len - 1]))
			g_string_append_c(text, ' ');
		*line += *c == '\n';
	}
	*at = *c ? c + 1 : c;
	++*line;
	return g_strchomp(g_string_free(text, FALSE));
}

static bool
is_guard(const char *directive, const char *rest)
{
	g_autofree char *name = text_capture("^#ifndef (\\w+_H_*)$", directive);
	g_autofree char *definition = g_strconcat("#define ", name, NULL);
	int line = 0;
	g_autofree char *next = next_line(&rest, &line);

	return name && streq(next, definition);
}

static void
begin_branch(GPtrArray *branches, OpenIf *open, const char *condition,
			 bool is_negated, int first)
{
	open->branch = g_new(Conditional, 1);
	*open->branch =
		(Conditional){.opening = open->line,
					  .first = first,
					  .end = G_MAXINT,
					  .parent = open->outer,
					  .is_negated = is_negated,
					  .condition = text_shorten(condition, LONGEST_CONDITION)};
	g_ptr_array_add(branches, open->branch);
}

GPtrArray *
conditionals_read(const char *text)
{
	GPtrArray *branches = g_ptr_array_new_with_free_func(branch_free);
	g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(OpenIf));

	g_array_set_clear_func(stack, open_clear);
	for (int next = 1; *text;)
	{
		int line = next;
		g_autofree char *words = next_line(&text, &next);
		OpenIf *top = stack->len > 0
						  ? &g_array_index(stack, OpenIf, stack->len - 1)
						  : NULL;

		if (*words != '#')
			continue;
		if (text_matches("^#if(n?def)?\\b", words))
		{
			OpenIf open = {.line = line, .directive = g_strdup(words)};

			if (top)
				open.outer = top->branch ? top->branch : top->outer;
			if (!is_guard(words, text) && !text_matches(FOR_GENBKI, words))
				begin_branch(branches, &open, words,
							 text_matches(IF_UNDEFINED, words), next);
			g_array_append_val(stack, open);
		}
		else if (top && text_matches("^#(else|elif(n?def)?|endif)\\b", words))
		{
			g_autofree char *condition =
				g_strdup_printf("the %s of %s", words, top->directive);

			if (top->branch)
				top->branch->end = line;
			if (g_str_has_prefix(words, "#endif"))
				g_array_set_size(stack, stack->len - 1);
			else
				begin_branch(branches, top, condition,
							 streq(words, "#else") &&
								 text_matches(IF_DEFINED, top->directive),
							 next);
		}
	}
	return branches;
}

Conditional *
conditionals_find(const GPtrArray *branches, int line, bool is_removal)
{
	for (guint i = branches->len; i-- > 0;)
	{
		Conditional *branch = branches->pdata[i];

		if (branch->first <= line && line - is_removal < branch->end)
			return branch;
	}
	return NULL;
}
