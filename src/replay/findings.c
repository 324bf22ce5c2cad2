/*
 * findings.c
 *	  What the samples of a replay show.
 *
 * Cells are compared round by round, since the machine's drift is shared
 * within a round.  A sentence claims only what its interval supports; "the
 * rounds cannot tell" is a proper finding.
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

/* Work that gets this share of a ceiling is held down by it. */
#define NEAR_CEILING 0.8

/* A [finding] section, with the cells that it lists looked up */
typedef struct Question
{
	const json_t *result;
	const json_t *section;
	const char *metric;
	double margin;	  /* a ratio within exp(+-margin) is no difference */
	GPtrArray *cells; /* of stored cells */
} Question;

static json_t *
replay_of(const json_t *result)
{
	return json_object_get(json_object_get(result, "plan"), "replay");
}

static const char *
label_of(const Question *question, guint index)
{
	return json_text_at(question->cells->pdata[index], "label");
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
ratio_at_risk(const Question *question, guint index, guint first, guint last,
			  double alpha)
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
	return ratio_at_risk(question, index, first, last, ALPHA);
}

/* Stores a ratio in the finding, and returns it as text. */
static char *
put_ratio(json_t *finding, Estimate logarithm)
{
	Estimate ratio = estimate_exp(logarithm);
	int digits = ratio.high - ratio.low < 0.02 ? 3 : 2;

	json_put_number(finding, "ratio", ratio.value);
	json_put_number(finding, "low", ratio.low);
	json_put_number(finding, "high", ratio.high);
	if (!isfinite(ratio.high))
		return g_strdup_printf("%.2fx (one round)", ratio.value);
	return g_strdup_printf("%.*fx (%.*f to %.*f)", digits, ratio.value, digits,
						   ratio.low, digits, ratio.high);
}

/* Is the first cell's metric higher than the second's? */
static char *
find_contrast(const Question *question, json_t *finding)
{
	Estimate change = log_ratio(question, 0, 1, 1);
	g_autofree char *ratio = NULL;
	const char *outcome = "unclear";
	const char *conclusion;

	if (!isfinite(change.value))
		return NULL;
	if (change.low > -question->margin && change.high < question->margin)
		outcome = "same";
	else if (change.low > 0)
		outcome = "higher";
	else if (change.high < 0)
		outcome = "lower";
	json_put_text(finding, "outcome", outcome);

	ratio = put_ratio(finding, change);
	conclusion = json_text_at(question->section, outcome);
	return g_strdup_printf(
		"%s %s %s: %s that %s %s. %s", phrase(question, "subject"),
		preposition(question), label_of(question, 0), ratio,
		preposition(question), label_of(question, 1),
		conclusion					? conclusion
		: streq(outcome, "unclear") ? "These rounds cannot tell them apart."
									: "");
}

/* How much of the gap between two cells is the time spent on one thing? */
static char *
find_cause(const Question *question, json_t *finding)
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
	GString *text;

	if (isnan(extra))
		return NULL;
	text = g_string_new(NULL);
	g_string_printf(text,
					"%s: %s at %s, taking %.2f s, against %s at %s, "
					"taking %.2f s.",
					phrase(question, "subject"), many, label_of(question, 0),
					rounds_mean(slow, 0, time), few, label_of(question, 1),
					rounds_mean(fast, 0, time));
	if (extra > 0 && gap > 0 && log_ratio(question, 0, 1, 1).low > 0)
	{
		json_put_number(finding, "share", extra / gap);
		g_string_append_printf(text,
							   " They add %.2f s, and the whole gap is "
							   "%.2f s.",
							   extra, gap);
	}
	return g_string_free(text, FALSE);
}

/*
 * Where does a falling curve level out?  At the first cell that is within the
 * margin of those after it.  Noise may leave a range: it starts after the last
 * cell that is surely higher, and ends at the first that is surely within.
 */
static char *
find_plateau(const Question *question, json_t *finding)
{
	guint last = question->cells->len - 1;
	guint level = last;
	guint earliest = 0;
	guint latest = last;
	GString *text;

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

	text = g_string_new(phrase(question, "subject"));
	if (level == last)
		g_string_append_printf(text, " is still falling at %s.",
							   label_of(question, last));
	else
	{
		g_autofree char *ratio =
			put_ratio(finding, log_ratio(question, level, level + 1, last));

		g_string_append_printf(text,
							   " levels out at %s, where it is %s that of the "
							   "later ones.",
							   label_of(question, level), ratio);
	}
	if (earliest < latest)
		g_string_append_printf(
			text, " Noise allows a level anywhere from %s to %s.",
			label_of(question, earliest), label_of(question, latest));
	return g_string_free(text, FALSE);
}

/* Which cell is highest, and which others are surely lower? */
static char *
find_best(const Question *question, json_t *finding)
{
	g_autoptr(GString) lower = g_string_new(NULL);
	guint best = 0;

	for (guint i = 1; i < question->cells->len; i++)
		if (log_ratio(question, i, best, best).value > 0)
			best = i;
	if (isnan(rounds_mean(question->cells->pdata[best], 0, question->metric)))
		return NULL;
	json_put_text(finding, "cell", label_of(question, best));

	/* Picking the highest flatters it, so the comparisons share their risk. */
	for (guint i = 0; i < question->cells->len; i++)
	{
		Estimate below = ratio_at_risk(question, i, best, best,
									   ALPHA / (question->cells->len - 1));

		if (below.high < 0)
			g_string_append_printf(lower, "%s%s (%.2fx)",
								   lower->len ? ", " : "",
								   label_of(question, i), exp(below.value));
	}
	return g_strdup_printf(
		"%s is highest %s %s. %s%s.", phrase(question, "subject"),
		preposition(question), label_of(question, best),
		lower->len ? "Lower, with 95% confidence: "
				   : "These rounds cannot tell the others from it",
		lower->str);
}

/*
 * The cells are a cold read, the same read from the cache, and raw storage.  If
 * the cache gains little, storage is not the limit, whatever its own rate.
 */
static char *
find_limit(const Question *question, json_t *finding)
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

	if (isnan(of_cpu + of_storage))
		return NULL;
	json_put_number(finding, "share_of_cpu_rate", of_cpu);
	json_put_number(finding, "share_of_storage_rate", of_storage);
	json_put_text(finding, "outcome", limit);
	return g_strdup_printf("%s is %.0f%% of the storage's own rate, and %.0f%% "
						   "of its rate from the kernel's cache. %s",
						   phrase(question, "subject"), 100 * of_storage,
						   100 * of_cpu, phrase(question, limit));
}

static char *
describe_curve(const Question *question, const GArray *curve, double cpus,
			   json_t *finding)
{
	GString *text;

	if (curve->len < 2)
		return NULL;
	text = g_string_new(phrase(question, "subject"));
	g_string_append_c(text, ':');
	curve_describe(curve, cpus, finding, text);
	return g_string_free(text, FALSE);
}

static char *
find_scaling(const Question *question, json_t *finding)
{
	g_autoptr(GArray) curve = curve_measured(
		question->result, json_text_at(question->cells->pdata[0], "series"));

	return describe_curve(
		question, curve,
		json_number_at(json_object_get(question->result, "machine"), "cpus"),
		finding);
}

/* The same analysis, of a [curve] section */
static char *
find_published(const Question *question, json_t *finding)
{
	g_autoptr(GArray) curve =
		curve_published(replay_of(question->result), phrase(question, "curve"));

	return describe_curve(question, curve,
						  ini_number(question->section, "cpus"), finding);
}

static char *
find_stalls(const Question *question, json_t *finding)
{
	return stalls_describe(json_object_get(question->result, "cells"), finding);
}

static const struct Kind
{
	const char *name;
	char *(*find)(const Question *question, json_t *finding);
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

/* A series stands for its cell with the most clients, which is its last. */
static json_t *
cell_named(const json_t *cells, const char *name)
{
	for (size_t i = json_array_size(cells); i-- > 0;)
	{
		json_t *cell = json_array_get(cells, i);

		if (streq(json_text_at(cell, "label"), name) ||
			streq(json_text_at(cell, "series"), name))
			return cell;
	}
	return NULL;
}

/* A curve leaves out unlike nodes by itself, and needs only its name. */
static GPtrArray *
listed_cells(const json_t *section, const json_t *result)
{
	g_auto(GStrv) labels = ini_list(section, "cells");
	GPtrArray *listed = g_ptr_array_new();

	for (char **label = labels; *label; label++)
	{
		json_t *cell = cell_named(json_object_get(result, "cells"), *label);

		if (cell &&
			(!nodes_cell_is_apart(result, cell) ||
			 text_matches("(?i)^scaling$", json_text_at(section, "kind"))))
			g_ptr_array_add(listed, cell);
	}
	return listed;
}

json_t *
findings_compute(const json_t *result)
{
	json_t *replay = replay_of(result);
	json_t *findings = json_array();
	const char *name;
	json_t *section;

	json_object_foreach(replay, name, section)
	{
		const struct Kind *kind = kind_of(section);
		const char *published = json_text_at(section, "published");
		double percent = ini_number(section, "margin");
		g_autoptr(GPtrArray) listed = listed_cells(section, result);
		Question question = {result, section, json_text_at(section, "metric"),
							 log1p((isnan(percent) ? 2 : percent) / 100),
							 listed};
		g_autoptr(json_t) finding = NULL;
		g_autofree char *today = NULL;
		g_autofree char *text = NULL;

		if (!ini_section_of(name, "finding") || !kind ||
			listed->len < kind->cells)
			continue;
		finding =
			json_pack("{s:s, s:s}", "name", ini_section_of(name, "finding"),
					  "kind", kind->name);
		if (!(today = kind->find(&question, finding)))
			continue;
		text = g_strjoin(" ", today, published, NULL);
		json_put_text(finding, "text", text);
		json_array_append(findings, finding);
	}
	return findings;
}
