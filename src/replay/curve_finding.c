/*
 * curve_finding.c
 *	  The sentences of a finding on how a rate grows with clients.
 */
#include "replay/curve_finding.h"

#include "analysis/curve.h"
#include "common/json.h"

/* An efficiency that noise does not explain */
#define SUPERLINEAR 1.25

/* As in "is highest with 8 clients, and falls to 90% of the peak with 80" */
static char *
describe_peak(const GArray *curve)
{
	const Point *points = (const Point *) (const void *) curve->data;
	const Point *last = &points[curve->len - 1];
	Peak peak = scaling_peak(points, curve->len);
	GString *text = g_string_new("is highest with ");

	if (peak.last > peak.first)
		g_string_append_printf(text, "%.0f to ", points[peak.first].clients);
	g_string_append_printf(text, "%.0f client%s", points[peak.last].clients,
						   plural(points[peak.last].clients));
	if (peak.last + 1 < curve->len)
		g_string_append_printf(
			text, ", and falls to %.0f%% of the peak with %.0f clients",
			100 * last->rate / points[peak.highest].rate, last->clients);
	return g_string_free(text, FALSE);
}

static void
describe_fit(const json_t *fit, GString *detail)
{
	g_string_append_printf(
		detail,
		" A fit of the universal scalability law gives contention %.2g and "
		"coherency %.2g, with an RMS error of %.0f%%.",
		json_number_at(fit, "contention"), json_number_at(fit, "coherency"),
		100 * json_number_at(fit, "misfit"));
	if (!json_is_true(json_object_get(fit, "within_cpus")))
		g_string_append(detail, " The fit includes more clients than CPUs, so "
								"it describes queuing and not scaling.");
}

char *
curve_finding(const char *topic, const GArray *curve, double cpus,
			  json_t *finding, GString *detail)
{
	g_autoptr(GString) brief = g_string_new(NULL);
	g_autofree char *peak = NULL;
	char *conclusion;

	if (curve->len < 2)
		return NULL;
	curve_describe(curve, cpus, finding, brief);
	peak = describe_peak(curve);
	if (!json_object_get(finding, "speed_up"))
		conclusion = g_strdup_printf("%s %s.", topic, peak);
	else
	{
		double efficiency = json_number_at(finding, "efficiency");

		conclusion = g_strdup_printf(
			"%s is %.2f times as high with %.0f clients as with one.", topic,
			json_number_at(finding, "speed_up"),
			json_number_at(finding, "clients"));
		g_string_append_printf(
			detail, " That is %.0f%% of linear scaling%s. The rate %s.",
			100 * efficiency,
			efficiency > SUPERLINEAR ? ", probably because a single client "
									   "waits for idle CPUs to wake"
									 : "",
			peak);
	}
	if (json_object_get(finding, "fit"))
		describe_fit(json_object_get(finding, "fit"), detail);
	return conclusion;
}
