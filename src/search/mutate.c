/*
 * mutate.c
 *	  Making one random change in a statement.
 */
#include "search/mutate.h"

#include "common/text.h"
#include "search/cuts.h"
#include "search/grammar.h"
#include "search/tokens.h"

#define LONGEST_QUERY 50000
#define MOST_DOUBLINGS 8

/* A word is replaced by another of its row. */
static const char *const *const alike[] = {
	ARGV("=", "<", ">=", "<>"),
	ARGV("AND", "OR"),
	ARGV("LEFT", "RIGHT", "FULL", "INNER"),
	ARGV("UNION", "INTERSECT", "EXCEPT"),
	ARGV("min", "max", "count", "sum"),
	ARGV("ASC", "DESC"),
	ARGV("ANY", "ALL"),
	ARGV("ROWS", "RANGE", "GROUPS"),
	ARGV("id", "a", "b"),
	ARGV("t1", "t2", "t3")};

typedef struct Mutator
{
	const GPtrArray *tokens;
	const json_t *grammar;
	GRand *random;
} Mutator;

static guint
draw_below(const Mutator *mutator, guint count)
{
	return g_rand_int_range(mutator->random, 0, (int) count);
}

static char *
draw(const Mutator *mutator, const char *rule)
{
	return grammar_expand(mutator->grammar, rule, NULL, mutator->random);
}

static bool
is_number(const Mutator *mutator, guint at)
{
	return g_ascii_isdigit(*token_at(mutator->tokens, at));
}

/* NULL if the token is nothing to vary */
static char *
vary_token(const Mutator *mutator, guint at)
{
	const GPtrArray *tokens = mutator->tokens;

	if (is_number(mutator, at) && token_is(tokens, at + 1, ARGV(",")))
		return draw(mutator, "longer_list");

	if (*token_at(tokens, at) == '\'')
		return grammar_expand(mutator->grammar, "other_string",
							  token_at(tokens, at), mutator->random);

	/* The planner does not know a subquery's value, nor a parameter's. */
	if (is_number(mutator, at))
		return draw_below(mutator, 4) == 0
				   ? g_strdup_printf("(SELECT %s)", token_at(tokens, at))
				   : draw(mutator, "number");
	for (size_t i = 0; i < G_N_ELEMENTS(alike); i++)
		if (token_is(tokens, at, alike[i]))
			return g_strdup(alike[i][draw_below(
				mutator, g_strv_length((char **) alike[i]))]);
	return NULL;
}

static char *
splice(const Mutator *mutator, guint from, guint to, const char *text)
{
	const GPtrArray *tokens = mutator->tokens;
	g_autofree char *start = tokens_join(tokens, 0, from);
	g_autofree char *rest = tokens_join(tokens, to, tokens->len);

	return g_strconcat(start, g_str_has_suffix(start, ".") ? "" : " ", text,
					   " ", rest, NULL);
}

static char *
change_token(const Mutator *mutator)
{
	for (guint tries = mutator->tokens->len; tries > 0; tries--)
	{
		guint at = draw_below(mutator, mutator->tokens->len);
		g_autofree char *other = vary_token(mutator, at);

		if (other)
			return splice(mutator, at, at + 1, other);
	}
	return NULL;
}

/* The copies have other numbers, or the planner might merge them. */
static char *
repeat_part(const Mutator *mutator, const Cut *part)
{
	g_autoptr(GString) copies = g_string_new(NULL);

	for (int i = 1 << draw_below(mutator, MOST_DOUBLINGS);
		 i > 0 && copies->len < LONGEST_QUERY; i--)
		for (guint at = part->from; at < part->to; at++)
		{
			g_autofree char *number =
				is_number(mutator, at) ? draw(mutator, "number") : NULL;

			g_string_append_printf(
				copies, "%s%s", number ? " " : "",
				number ? number : (char *) mutator->tokens->pdata[at]);
		}
	return splice(mutator, part->to, part->to, copies->str);
}

static const Cut *
draw_cut(const Mutator *mutator, const GArray *cuts)
{
	return &g_array_index(cuts, Cut, draw_below(mutator, cuts->len));
}

/* A part is left out, or is repeated, which shows a cost that is not linear. */
static char *
change_part(const Mutator *mutator)
{
	g_autoptr(GArray) cuts = cuts_list(mutator->tokens);

	if (cuts->len == 0)
		return NULL;
	for (guint tries = draw_below(mutator, 2) * cuts->len; tries > 0; tries--)
	{
		const Cut *cut = draw_cut(mutator, cuts);

		if (cut->kept_from == cut->kept_to &&
			token_is(mutator->tokens, cut->from,
					 ARGV(",", "AND", "OR", "UNION", "+", "||")))
			return repeat_part(mutator, cut);
	}
	return cut_apply(mutator->tokens, draw_cut(mutator, cuts));
}

char *
mutate(const char *query, const json_t *grammar, GRand *random)
{
	g_autoptr(GPtrArray) tokens = tokens_read(query);
	Mutator mutator = {tokens, grammar, random};
	guint choice = draw_below(&mutator, 6);

	if (strlen(query) > LONGEST_QUERY)
		return NULL;
	if (choice < 3 && !statement_writes(query))
		return grammar_expand(grammar, "wrapped", query, random);
	return choice % 3 == 0 ? change_part(&mutator) : change_token(&mutator);
}
