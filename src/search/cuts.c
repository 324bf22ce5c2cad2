/*
 * cuts.c
 *	  The ways to make a statement shorter.
 *
 * Cuts are made in the tokens, where a clause, an item of a list or a bracket
 * seems to start and end.  Most bad cuts are syntax errors, which cost nothing.
 */
#include "search/cuts.h"

#include "common/json.h"
#include "search/tokens.h"

/* A cut from one boundary ends at one of the next so many, or at the last. */
#define NEAR_BOUNDARIES 4

static const char *const *const boundaries =
	ARGV(",", "AND", "OR", "SELECT", "DISTINCT", "FROM", "WHERE", "GROUP",
		 "HAVING", "WINDOW", "ORDER", "LIMIT", "OFFSET", "FETCH", "FOR",
		 "UNION", "INTERSECT", "EXCEPT", "JOIN", "LEFT", "RIGHT", "FULL",
		 "INNER", "CROSS", "FILTER", "OVER", "PARTITION", "RETURNING", "ON",
		 "AS", "DESC", "NULLS", "INCLUDE", "PRIMARY", "NOT", "::", "+", "||");

static void
add_cut(GArray *cuts, Cut cut)
{
	if (cut.to - cut.from > cut.kept_to - cut.kept_from)
		g_array_append_val(cuts, cut);
}

/* A long list is halved, and halved again. */
static void
add_cuts_between(GArray *cuts, const GArray *places)
{
	for (guint i = 0; i + 1 < places->len; i++)
		for (guint step = 1; i + step < places->len; step++)
		{
			guint from = g_array_index(places, guint, i);
			guint to = g_array_index(places, guint, i + step);

			if (step > NEAR_BOUNDARIES && i + step + 1 < places->len &&
				((step & (step - 1)) != 0 || i % step != 1))
				continue;
			add_cut(cuts, (Cut){from, to, 0, 0});
			if (i + step + 1 < places->len)
				add_cut(cuts, (Cut){from + 1, to + 1, 0, 0});
		}
}

/* "outer" is the range of the enclosing query. */
static void
list_cuts(const GPtrArray *tokens, guint first, guint end, Cut outer,
		  GArray *cuts)
{
	g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(guint));

	if (token_is(tokens, first, ARGV("SELECT", "WITH")))
	{
		add_cut(cuts, (Cut){outer.from, outer.to, first, end});
		add_cut(cuts, (Cut){0, tokens->len, first, end});
		outer = (Cut){first, end, 0, 0};
	}
	g_array_append_val(places, first);
	for (guint i = first; i < end; i++)
	{
		guint closing = MIN(tokens_closing(tokens, i), end);

		if (i > first && token_is(tokens, i, boundaries))
			g_array_append_val(places, i);
		if (i == first && token_is(tokens, i + 1, ARGV(",")))
			add_cut(cuts, (Cut){i, i + 2, 0, 0});

		/* A subquery may do no more than the table that it reads. */
		if (first > 0 && outer.from == first &&
			token_is(tokens, i, ARGV("FROM", "JOIN")))
			add_cut(cuts, (Cut){first - 1, end + 1, i + 1, i + 2});
		if (closing == i)
			continue;
		add_cut(cuts, (Cut){i, closing + 1, i + 1, closing});
		if (i > first)
			add_cut(cuts, (Cut){i - 1, closing + 1, i + 1, closing});
		list_cuts(tokens, i + 1, closing, outer, cuts);
		i = closing;
	}
	g_array_append_val(places, end);
	add_cuts_between(cuts, places);
}

static int
compare_cuts(const void *a, const void *b)
{
	const Cut *left = a;
	const Cut *right = b;

	return (int) (right->to - right->from - right->kept_to + right->kept_from) -
		   (int) (left->to - left->from - left->kept_to + left->kept_from);
}

/*
 * With all its columns taken from one relation, a query may do without the
 * others.  Names only ever move toward the start of the alphabet, so this ends.
 */
static void
list_renamings(const GPtrArray *tokens, GArray *cuts)
{
	g_autoptr(json_t) qualifiers = json_object();

	for (guint i = 0; i < tokens->len; i++)
		if (token_is(tokens, i + 1, ARGV(".")))
			json_put_number(qualifiers, token_at(tokens, i), i);
	for (guint i = 0; i < tokens->len; i++)
	{
		const char *other;
		json_t *at;

		if (!token_is(tokens, i + 1, ARGV(".")))
			continue;
		json_object_foreach(qualifiers, other, at)
		{
			guint kept = (guint) json_number_value(at);

			if (strcmp(other, token_at(tokens, i)) < 0)
				g_array_append_vals(cuts, &(Cut){i, i + 1, kept, kept + 1}, 1);
		}
	}
}

GArray *
cuts_list(const GPtrArray *tokens)
{
	GArray *cuts = g_array_new(FALSE, FALSE, sizeof(Cut));

	list_cuts(tokens, 0, tokens->len, (Cut){0, tokens->len, 0, 0}, cuts);
	list_renamings(tokens, cuts);
	g_array_sort(cuts, compare_cuts);
	return cuts;
}

char *
cut_apply(const GPtrArray *tokens, const Cut *cut)
{
	g_autofree char *start = tokens_join(tokens, 0, cut->from);
	g_autofree char *kept = tokens_join(tokens, cut->kept_from, cut->kept_to);
	g_autofree char *rest = tokens_join(tokens, cut->to, tokens->len);

	return g_strstrip(g_strconcat(
		start, *kept && !g_str_has_suffix(start, "(") ? " " : "", kept,
		strchr(",)].", *rest) || (!*kept && g_str_has_suffix(start, "(")) ? ""
																		  : " ",
		rest, NULL));
}
