/*
 * findings.c
 *	  What the samples of a replay show.
 *
 * Cells are compared round by round, since the machine's drift is shared
 * within a round.  A sentence claims only what its interval supports; "the
 * rounds cannot tell" is a proper finding.
 *
 * Each kind of finding has a function that stores its figures in "finding",
 * returns the sentence that concludes, and appends any further sentences to
 * "detail", each after a space.  It returns NULL if the samples give no answer.
 */
#include "replay/findings.h"

#include <math.h>

#include "analysis/curve.h"
#include "analysis/nodes.h"
#include "analysis/rounds.h"
#include "analysis/stalls.h"
#include "common/ini.h"
#include "common/json.h"
#include "common/text.h"
#include "replay/curve_finding.h"
#include "stats/paired_rule.h"
#include "store/elapsed.h"
#include "store/records.h"

/* Work that reaches this share of a maximum rate is limited by it. */
#define NEAR_CEILING 0.8

/* A [finding] section, with the cells that it lists looked up */
typedef struct Question
{
	const json_t *result;
	const json_t *section;
	const json_t *pair; /* the cell that has the two as its sides, or NULL */
	const char *metric;
	double margin;	  /* a ratio within exp(+-margin) is no difference */
	GPtrArray *cells; /* of stored cells */
	GPtrArray *names; /* what sentences call them */
} Question;

static json_t *
replay_of(const json_t *result)
{
	return json_object_get(result_get(result, plan), "replay");
}

static const char *
label_of(const Question *question, guint index)
{
	return cell_get(question->cells->pdata[index], label);
}

static const char *
name_of(const Question *question, guint index)
{
	return question->names->pdata[index];
}

static const char *
phrase(const Question *question, const char *key)
{
	const char *text = json_text_at(question->section, key);

	return text ? text : "";
}

static const char *
preposition(const Question *question)
{
	return *phrase(question, "preposition") ? phrase(question, "preposition")
											: "at";
}

/* ln of a cell's metric over the geometric mean of cells first..last. */
static Estimate
log_ratio_at_alpha(const Question *question, guint index, guint first,
				   guint last, double alpha)
{
	g_autoptr(GArray) own =
		rounds_of(question->cells->pdata[index], 0, question->metric);
	g_autofree double *sums = g_new0(double, own->len);
	guint rounds = own->len;

	for (guint i = first; i <= last; i++)
	{
		g_autoptr(GArray) other =
			rounds_of(question->cells->pdata[i], 0, question->metric);
		g_autoptr(GArray) ratios = rounds_log_ratio(own, other);

		rounds = MIN(rounds, ratios->len);
		for (guint round = 0; round < rounds; round++)
			sums[round] += rounds_values(ratios)[round] / (last - first + 1);
	}
	return stats_fixed_interval(sums, rounds, alpha);
}

static Estimate
log_ratio(const Question *question, guint index, guint first, guint last)
{
	return log_ratio_at_alpha(question, index, first, last, ALPHA);
}

/*
 * Stores a ratio in the finding, and returns it as text:
 * "1.21 times OTHER (95% confidence interval 0.86 to 1.71)".
 */
static char *
put_ratio(json_t *finding, Estimate logarithm, const char *other)
{
	Estimate ratio = estimate_exp(logarithm);
	int digits = ratio.high - ratio.low < 0.02 ? 3 : 2;

	json_put_number(finding, "ratio", ratio.value);
	json_put_number(finding, "low", ratio.low);
	json_put_number(finding, "high", ratio.high);
	if (!isfinite(ratio.high))
		return g_strdup_printf(
			"%.2f times %s (too few rounds for a confidence interval)",
			ratio.value, other);
	return g_strdup_printf(
		"%.*f times %s (95%% confidence interval %.*f to %.*f)", digits,
		ratio.value, other, digits, ratio.low, digits, ratio.high);
}

/*
 * Concludes with the file's sentence for the outcome, or else with "figures".
 */
static char *
conclude(const Question *question, const char *outcome, const char *figures,
		 json_t *finding, GString *detail)
{
	json_put_text(finding, "outcome", outcome);
	if (*phrase(question, outcome))
	{
		g_string_append_printf(detail, " %s", figures);
		return g_strdup(phrase(question, outcome));
	}
	if (streq(outcome, "unclear"))
		g_string_append(detail,
						" These rounds cannot tell whether the two differ.");
	return g_strdup(figures);
}

static Estimate
log_ratio_of_pair(const json_t *pair)
{
	Metric tps = metric_named("tps");
	g_autoptr(GArray) rounds = paired_rounds_of(pair, &tps);

	return paired_fixed_interval(paired_rounds(rounds), rounds->len, ALPHA);
}

/* Where its baseline differs from that cell in the table */
static void
describe_pair_settings(const Question *question, GString *text)
{
	const json_t *side = json_array_get(cell_get(question->pair, sides), 0);
	const json_t *row =
		json_array_get(cell_get(question->cells->pdata[1], sides), 0);
	const char *lead = " Those rounds had";
	const char *name;
	json_t *value;

	json_object_foreach(side_get(side, settings), name, value)
	{
		if (json_equal(value, json_object_get(side_get(row, settings), name)))
			continue;
		g_string_append_printf(text, "%s %s=%s", lead, name,
							   json_string_value(value));
		lead = " and";
	}
	if (streq(lead, " and"))
		g_string_append_c(text, '.');
}

static void
describe_pair(const Question *question, json_t *finding, GString *text)
{
	const json_t *pair = question->pair;
	int rounds = elapsed_of(pair).rounds;

	json_put_text(finding, "pair", cell_get(pair, label));
	g_string_append_printf(
		text,
		" That is not from the table, but from %d round%s in which the two ran "
		"%s for %.1f s each%s.",
		rounds, plural(rounds),
		streq(cell_get(pair, method), "slices") ? "interleaved"
												: "one after the other",
		rounds_mean(pair, 0, "seconds"),
		cell_get(pair, pin) ? ", with their backends pinned to CPUs" : "");
	describe_pair_settings(question, text);
}

/* Is the first cell's metric higher than the second's? */
static char *
find_contrast(const Question *question, json_t *finding, GString *detail)
{
	Estimate change = question->pair ? log_ratio_of_pair(question->pair)
									 : log_ratio(question, 0, 1, 1);
	g_autofree char *other = NULL;
	g_autofree char *ratio = NULL;
	g_autofree char *figures = NULL;
	const char *outcome = "unclear";
	char *conclusion;

	if (!isfinite(change.value))
		return NULL;
	if (change.low > -question->margin && change.high < question->margin)
		outcome = "same";
	else if (change.low > 0)
		outcome = "higher";
	else if (change.high < 0)
		outcome = "lower";

	other = g_strjoin(
		" ", "as high as",
		streq(preposition(question), "of") ? "that of" : preposition(question),
		name_of(question, 1), NULL);
	ratio = put_ratio(finding, change, other);
	figures =
		g_strdup_printf("%s %s %s is %s.", phrase(question, "subject"),
						preposition(question), name_of(question, 0), ratio);
	conclusion = conclude(question, outcome, figures, finding, detail);
	if (question->pair)
		describe_pair(question, finding, detail);
	return conclusion;
}

/* How much of the gap between two cells is the time spent on one thing? */
static char *
find_cause(const Question *question, json_t *finding, GString *detail)
{
	const json_t *slow = question->cells->pdata[0];
	const json_t *fast = question->cells->pdata[1];
	const char *count = phrase(question, "count");
	const char *time = phrase(question, "time");
	double gap = rounds_mean(slow, 0, question->metric) -
				 rounds_mean(fast, 0, question->metric);
	double extra = rounds_mean(slow, 0, time) - rounds_mean(fast, 0, time);
	g_autofree char *many = text_number(round(rounds_mean(slow, 0, count)));
	g_autofree char *few = text_number(round(rounds_mean(fast, 0, count)));

	if (isnan(extra))
		return NULL;
	g_string_append_printf(detail,
						   " They take %.2f s with %s, and %.2f s with %s.",
						   rounds_mean(slow, 0, time), cell_get(slow, label),
						   rounds_mean(fast, 0, time), cell_get(fast, label));
	if (extra > 0 && gap > 0 && log_ratio(question, 0, 1, 1).low > 0)
	{
		json_put_number(finding, "share", extra / gap);
		g_string_append_printf(
			detail, " So they add %.2f s, and the whole slowdown is %.2f s.",
			extra, gap);
	}
	return g_strdup_printf("%s occur %s times %s %s, and %s times %s %s.",
						   phrase(question, "subject"), many,
						   preposition(question), name_of(question, 0), few,
						   preposition(question), name_of(question, 1));
}

/*
 * Where does a falling curve level out?  At the first cell that is within the
 * margin of those after it.  Noise may leave a range: it starts after the last
 * cell that is surely higher, and ends at the first that is surely within.
 */
static char *
find_plateau(const Question *question, json_t *finding, GString *detail)
{
	guint last = question->cells->len - 1;
	guint level = last;
	guint earliest = 0;
	guint latest = last;
	const char *verb;

	for (guint i = last; i-- > 0 && earliest == 0;)
	{
		Estimate above = log_ratio(question, i, i + 1, last);

		if (!isfinite(above.low))
			return NULL;
		if (above.value <= question->margin)
			level = i;
		else if (above.low > 0)
			earliest = i + 1;
		if (above.high <= question->margin)
			latest = i;
	}
	json_put_text(finding, "cell", label_of(question, level));
	json_put_text(finding, "earliest", label_of(question, earliest));
	json_put_text(finding, "latest", label_of(question, latest));

	if (level == last)
		verb = earliest < latest ? "appears to be still falling"
								 : "is still falling";
	else
	{
		g_autofree char *ratio =
			put_ratio(finding, log_ratio(question, level, level + 1, last),
					  "the mean of the table's rows below it");

		verb = earliest < latest ? "appears to level out" : "levels out";
		g_string_append_printf(detail, " There it is %s.", ratio);
	}
	if (earliest < latest)
		g_string_append_printf(
			detail,
			" Given the noise, it could level out anywhere from %s to %s.",
			name_of(question, earliest), name_of(question, latest));
	return g_strdup_printf("%s %s %s %s.", phrase(question, "subject"), verb,
						   preposition(question), name_of(question, level));
}

/* Which cell is highest, and which others are surely lower? */
static char *
find_best(const Question *question, json_t *finding, GString *detail)
{
	guint best = 0;
	guint lower = 0;

	for (guint i = 1; i < question->cells->len; i++)
		if (log_ratio(question, i, best, best).value > 0)
			best = i;
	if (isnan(rounds_mean(question->cells->pdata[best], 0, question->metric)))
		return NULL;
	json_put_text(finding, "cell", label_of(question, best));

	/* The highest was picked from the data, so correct for all comparisons. */
	for (guint i = 0; i < question->cells->len; i++)
	{
		Estimate below = log_ratio_at_alpha(question, i, best, best,
											ALPHA / (question->cells->len - 1));

		if (below.high < 0)
			g_string_append_printf(
				detail, "%s %s %s (%.2f times the highest)",
				lower++ == 0 ? " With 95% confidence, it is lower" : ", and",
				preposition(question), name_of(question, i), exp(below.value));
	}
	if (lower > 0)
		g_string_append(
			detail,
			lower + 1 < question->cells->len
				? ". These rounds cannot tell the other cells from the highest."
				: ".");
	return g_strdup_printf(
		"%s is highest %s %s%s.", phrase(question, "subject"),
		preposition(question), name_of(question, best),
		lower > 0 ? "" : ", but the differences are within the noise");
}

/*
 * The cells are a cold read, the same read from the cache, and raw storage.  If
 * the cache gains little, storage is not the limit, whatever its own rate.
 */
static char *
find_limit(const Question *question, json_t *finding, GString *detail)
{
	double of_cpu = exp(log_ratio(question, 0, 1, 1).value);
	double of_storage = exp(log_ratio(question, 0, 2, 2).value);
	const json_t *cold = question->cells->pdata[0];
	const json_t *warm = question->cells->pdata[1];

	/* A table that is larger than memory is never warm. */
	double cpu_use = rounds_mean(warm, 0, "storage_read_bytes") >
							 rounds_mean(cold, 0, "storage_read_bytes") / 2
						 ? rounds_mean(cold, 0, "cpu_seconds") /
							   rounds_mean(cold, 0, "seconds")
						 : of_cpu;
	const char *limit = cpu_use >= NEAR_CEILING		 ? "cpu"
						: of_storage >= NEAR_CEILING ? "storage"
													 : "neither";
	g_autofree char *figures = g_strdup_printf(
		"%s is %.0f%% of the storage's own rate, and %.0f%% of the rate from "
		"the kernel's cache.",
		phrase(question, "subject"), 100 * of_storage, 100 * of_cpu);

	if (isnan(of_cpu + of_storage))
		return NULL;
	json_put_number(finding, "share_of_cpu_rate", of_cpu);
	json_put_number(finding, "share_of_storage_rate", of_storage);
	return conclude(question, limit, figures, finding, detail);
}

/* Without a name, the subject is a heading and cannot start a sentence. */
static char *
topic_of_curve(const Question *question)
{
	g_auto(GStrv) names = ini_list(question->section, "names");

	return *names
			   ? g_strjoin(" ", phrase(question, "subject"),
						   preposition(question), *names, NULL)
			   : g_strconcat(phrase(question, "subject"), ": the rate", NULL);
}

static char *
find_scaling(const Question *question, json_t *finding, GString *detail)
{
	g_autofree char *topic = topic_of_curve(question);
	g_autoptr(GArray) curve = curve_measured(
		question->result, cell_get(question->cells->pdata[0], series));

	return curve_finding(
		topic, curve,
		json_number_at(result_get(question->result, machine), "cpus"), finding,
		detail);
}

/* The same analysis, of a [curve] section */
static char *
find_published(const Question *question, json_t *finding, GString *detail)
{
	g_autofree char *topic = topic_of_curve(question);
	g_autoptr(GArray) curve =
		curve_published(replay_of(question->result), phrase(question, "curve"));

	return curve_finding(topic, curve, ini_number(question->section, "cpus"),
						 finding, detail);
}

static char *
find_stalls(const Question *question, json_t *finding, GString *detail)
{
	return stalls_describe(result_get(question->result, cells), finding);
}

static const struct Kind
{
	const char *name;
	char *(*find)(const Question *question, json_t *finding, GString *detail);
	guint cells; /* that it needs; with more than one, it needs a metric too */
} kinds[] = {
	{"contrast", find_contrast, 2},	  {"cause", find_cause, 2},
	{"plateau", find_plateau, 2},	  {"best", find_best, 2},
	{"limit", find_limit, 3},		  {"scaling", find_scaling, 1},
	{"published", find_published, 0}, {"stalls", find_stalls, 0},
};

static const struct Kind *
kind_of(const json_t *section)
{
	const char *name = json_text_at(section, "kind");

	for (size_t i = 0; name && i < G_N_ELEMENTS(kinds); i++)
		if (g_ascii_strcasecmp(kinds[i].name, name) == 0)
			return &kinds[i];
	return NULL;
}

bool
findings_check(json_t *replay, GError **error)
{
	const char *name;
	json_t *section;

	json_object_foreach(replay, name, section)
	{
		g_auto(GStrv) labels = ini_list(section, "cells");
		g_auto(GStrv) names = ini_list(section, "names");

		if (!ini_section_of(name, "finding"))
			continue;
		if (!kind_of(section))
			return refuse(error,
						  "[%s] needs a kind: contrast, cause, plateau, best, "
						  "limit, scaling, published or stalls",
						  name);
		if (g_strv_length(labels) < kind_of(section)->cells ||
			(kind_of(section)->cells > 1 && !json_text_at(section, "metric")))
			return refuse(error, "[%s] needs a metric and %u or more cells",
						  name, kind_of(section)->cells);
		if (*names && g_strv_length(names) != MAX(g_strv_length(labels), 1))
			return refuse(error, "[%s] needs one name for each of its cells",
						  name) ||
				   error_hint(error, "commas separate the names, so a name "
									 "cannot contain one");
		for (int i = 0; labels[i]; i++)
		{
			g_autofree char *cell = g_strconcat("cell ", labels[i], NULL);

			if (!json_object_get(replay, cell))
				return refuse(error, "[%s] lists \"%s\", but there is no [%s]",
							  name, labels[i], cell);
		}
	}
	return true;
}

/* A section with several client counts stands for its last, largest cell. */
static json_t *
cell_named(const json_t *cells, const char *name)
{
	for (size_t i = json_array_size(cells); i-- > 0;)
	{
		json_t *cell = json_array_get(cells, i);

		if (streq(cell_get(cell, label), name) ||
			streq(cell_get(cell, series), name))
			return cell;
	}
	return NULL;
}

/* "name" is from the file, or NULL.  A label is quoted, as it may be terse. */
static void
add_cell(Question *question, json_t *cell, const char *name)
{
	g_ptr_array_add(question->cells, cell);
	if (!name)
		strlist_printf(question->names, "\"%s\"", cell_get(cell, label));
	else if (cell_get(cell, series))
		strlist_printf(question->names, "%s (%.0f clients)", name,
					   cell_get(cell, clients));
	else
		strlist_add(question->names, ARGV(name));
}

/* Cells from unlike nodes are left out; a curve leaves them out by itself. */
static void
look_up_cells(Question *question, const struct Kind *kind)
{
	g_auto(GStrv) labels = ini_list(question->section, "cells");
	g_auto(GStrv) names = ini_list(question->section, "names");

	for (guint i = 0; labels[i]; i++)
	{
		json_t *cell =
			cell_named(result_get(question->result, cells), labels[i]);

		if (cell && (kind->find == find_scaling ||
					 !nodes_cell_is_apart(question->result, cell)))
			add_cell(question, cell,
					 i < g_strv_length(names) ? names[i] : NULL);
	}
}

static const json_t *
pair_for(const json_t *result, const json_t *pairs, const char *finding)
{
	json_t *pair;
	size_t i;

	json_array_foreach(pairs, i, pair)
	{
		if (streq(cell_get(pair, finding), finding) &&
			elapsed_of(pair).rounds > 0 && !nodes_cell_is_apart(result, pair))
			return pair;
	}
	return NULL;
}

/* Returns NULL if the samples give no answer. */
static json_t *
compute(const json_t *result, const json_t *pairs, const char *name,
		const json_t *section)
{
	const struct Kind *kind = kind_of(section);
	const char *published = json_text_at(section, "published");
	double percent = ini_number(section, "margin");
	g_autoptr(GPtrArray) cells = g_ptr_array_new();
	g_autoptr(GPtrArray) names = strlist_new(NULL);
	Question question = {result,
						 section,
						 pair_for(result, pairs, name),
						 json_text_at(section, "metric"),
						 log1p((isnan(percent) ? 2 : percent) / 100),
						 cells,
						 names};
	g_autoptr(json_t) finding = NULL;
	g_autoptr(GString) detail = g_string_new(NULL);
	g_autofree char *conclusion = NULL;
	g_autofree char *text = NULL;

	if (!kind)
		return NULL;
	look_up_cells(&question, kind);
	finding = json_pack("{s:s, s:s}", "name", name, "kind", kind->name);
	if (cells->len < kind->cells ||
		!(conclusion = kind->find(&question, finding, detail)))
		return NULL;
	if (published)
		g_string_append_printf(detail, " %s", published);
	text = g_strconcat(conclusion, detail->str, NULL);
	json_put_text(finding, "text", text);
	json_put_text(finding, "conclusion", conclusion);
	json_put_text(finding, "detail", detail->str + (detail->len > 0));
	return g_steal_pointer(&finding);
}

json_t *
findings_compute(const json_t *result, const json_t *pairs)
{
	json_t *findings = json_array();
	const char *title;
	json_t *section;

	json_object_foreach(replay_of(result), title, section)
	{
		const char *name = ini_section_of(title, "finding");
		json_t *finding = name ? compute(result, pairs, name, section) : NULL;

		if (finding)
			json_array_append_new(findings, finding);
	}
	return findings;
}
