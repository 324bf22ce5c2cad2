/*
 * plan_diff.c
 *	  How two plans for a statement differ.
 *
 * Costs differ with every ANALYZE, and releases word a plan's details in other
 * ways.  So plans are told apart only by their steps: the nodes, and the few
 * details that say how much work a node does.
 */
#include "explain/plan_diff.h"

#include "common/json.h"
#include "common/text.h"

/* Of a diff, whose time grows with the square of this */
#define MOST_LINES 1000
#define LONGEST_LINE 160

#define STEP                                                                   \
	"(?m)^ *(?|(?:->  )?(.*)  \\(cost=|"                                       \
	"(Index Cond|Filter|Join Filter|Workers Planned: \\d+|JIT)(?::|$))"

static GPtrArray *
lines_of(const char *plan)
{
	g_auto(GStrv) all = g_strsplit(plan, "\n", -1);
	GPtrArray *lines = strlist_new(NULL);

	for (char **line = all; *line && lines->len < MOST_LINES; line++)
	{
		char *cost = strstr(*line, "  (cost=");
		g_autofree char *brief = NULL;

		if (cost)
			*cost = '\0';
		brief = text_shorten(*line, LONGEST_LINE);
		strlist_add(lines, ARGV(brief));
	}
	return lines;
}

/* By a longest common subsequence; "common" has its length for all suffixes. */
static json_t *
diff_lines(const GPtrArray *a, const GPtrArray *b)
{
	size_t stride = b->len + 1;
	g_autofree int *common = g_new0(int, (a->len + 1) * stride);
	json_t *diff = json_array();

	for (guint i = a->len; i-- > 0;)
		for (guint j = b->len; j-- > 0;)
			common[i * stride + j] = streq(a->pdata[i], b->pdata[j])
										 ? common[(i + 1) * stride + j + 1] + 1
										 : MAX(common[(i + 1) * stride + j],
											   common[i * stride + j + 1]);

	for (guint i = 0, j = 0; i < a->len || j < b->len;)
	{
		if (i < a->len && j < b->len && streq(a->pdata[i], b->pdata[j]))
		{
			json_append_printf(diff, "  %s", (char *) a->pdata[i++]);
			j++;
		}
		else if (j == b->len || (i < a->len && common[(i + 1) * stride + j] >=
												   common[i * stride + j + 1]))
			json_append_printf(diff, "- %s", (char *) a->pdata[i++]);
		else
			json_append_printf(diff, "+ %s", (char *) b->pdata[j++]);
	}
	return diff;
}

static json_t *
steps_only_in(char **steps, char **others)
{
	json_t *only = json_array();

	for (; *steps; steps++)
		if (!text_matches("^(Index Cond|Filter|Join Filter)$", *steps) &&
			!g_strv_contains((const char *const *) others, *steps))
			json_append_printf(only, "%s", *steps);
	return only;
}

json_t *
plan_diff(const char *a, const char *b)
{
	g_auto(GStrv) steps_a = text_capture_all(STEP, a);
	g_auto(GStrv) steps_b = text_capture_all(STEP, b);
	g_autoptr(GPtrArray) lines_a = lines_of(a);
	g_autoptr(GPtrArray) lines_b = lines_of(b);

	if (g_strv_equal((const char *const *) steps_a,
					 (const char *const *) steps_b))
		return NULL;
	return json_pack("{s:o, s:o, s:o}", "diff", diff_lines(lines_a, lines_b),
					 "only_a", steps_only_in(steps_a, steps_b), "only_b",
					 steps_only_in(steps_b, steps_a));
}
