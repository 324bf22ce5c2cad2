/*
 * leads.c
 *	  The statements on which B seemed worse, which wait to be followed.
 */
#include "search/leads.h"

#include <math.h>

#include "search/cause.h"
#include "search/symptoms.h"
#include "search/trial.h"

#define PLANNING_TIMEOUT 5.0
#define MOST_COST_RATIO 10
#define MOST_LEADS 200

/* Does planning alone make up half of the time that B takes longer? */
static bool
is_slow_to_plan(const json_t *lead, const Glance *glance)
{
	return glance->has_plans &&
		   glance->seconds[SERVER_B] >
			   fmin(case_get(lead, slowdown), LARGE_SLOWDOWN) *
				   glance->seconds[SERVER_A] &&
		   glance->seconds[SERVER_B] - glance->seconds[SERVER_A] >
			   (case_get(lead, slowdown) - 1) * case_get(lead, seconds) / 2;
}

bool
lead_note_plans(const Searcher *searcher, json_t *lead, GError **error)
{
	g_auto(Glance) glance = {0};

	if (!case_get(lead, error) &&
		!trial_plan(searcher->servers, case_get(lead, query), PLANNING_TIMEOUT,
					&glance, error))
		return false;
	case_put(lead, symptoms,
			 is_slow_to_plan(lead, &glance)
				 ? json_pack("{s:b}", SYMPTOM_PLANNING, true)
				 : symptoms_of_plans(glance.plans[SERVER_A],
									 glance.plans[SERVER_B]));
	case_put(lead, nodes, plan_node_kinds(glance.plans[SERVER_B]));
	case_put(lead, cost_ratio, glance.costs[SERVER_B] / glance.costs[SERVER_A]);
	return true;
}

bool
lead_is_small(const json_t *lead)
{
	return case_get(lead, slowdown) < LARGE_SLOWDOWN;
}

/*
 * Two plans of about the same cost swap places with any change in the planner.
 * If B itself thinks its plan far costlier, it can no longer find A's; if it
 * has the same plan, the executor is slower.  Those are the likelier faults.  A
 * short statement is quicker to reduce, and a new symptom is more likely to
 * have a new cause.
 */
static double
rank_of(const Searcher *searcher, const json_t *lead)
{
	const json_t *symptoms = case_get(lead, symptoms);
	double size = case_is(lead, KIND_SLOWER)	? log2(case_get(lead, slowdown))
				  : case_is(lead, KIND_DIFFERS) ? 2
												: MOST_SLOWDOWN;
	double weight =
		json_object_size(symptoms) == 0 ||
				json_flag_at(symptoms, SYMPTOM_PLANNING)
			? MOST_COST_RATIO
			: fmin(fmax(case_get(lead, cost_ratio), 1), MOST_COST_RATIO);
	int alike = 0;

	if (lead_is_small(lead))
		return size;
	for (size_t i = 0; i < json_array_size(searcher->findings); i++)
		alike += cause_looks_same(json_array_get(searcher->findings, i), lead);
	return 1 + size * weight / (1 + alike) /
				   sqrt((double) strlen(case_get(lead, query)));
}

/* The position of the highest rank if "sign" is 1, or the lowest if it is -1 */
static int
extreme_lead(const Searcher *searcher, int sign)
{
	double extreme = -INFINITY;
	int position = -1;

	for (size_t i = 0; i < json_array_size(searcher->leads); i++)
	{
		double rank =
			sign * rank_of(searcher, json_array_get(searcher->leads, i));

		if (rank <= extreme)
			continue;
		extreme = rank;
		position = (int) i;
	}
	return position;
}

int
leads_best(const Searcher *searcher)
{
	return extreme_lead(searcher, 1);
}

/* A small slowdown does not account for a large one. */
bool
lead_is_explained(Searcher *searcher, const json_t *lead)
{
	json_t *finding;
	size_t i;

	json_array_foreach(searcher->findings, i, finding)
	{
		if ((lead_is_small(finding) && !lead_is_small(lead)) ||
			!cause_explains(finding, lead))
			continue;
		json_add_number(finding, "similar", 1);
		return true;
	}
	return false;
}

/* Of leads that look alike, only the best waits its turn. */
bool
leads_add(Searcher *searcher, json_t *lead, GError **error)
{
	json_t *other;
	size_t i;

	if (!lead_note_plans(searcher, lead, error))
		return false;
	json_add_number(searcher->tried, "leads", 1);
	if (lead_is_explained(searcher, lead))
		return true;
	json_array_foreach(searcher->leads, i, other)
	{
		if (!cause_looks_same(other, lead) || !cause_explains(other, lead) ||
			!cause_explains(lead, other))
			continue;
		if (rank_of(searcher, lead) > rank_of(searcher, other))
			json_array_set(searcher->leads, i, lead);
		return true;
	}
	json_array_append(searcher->leads, lead);
	if (json_array_size(searcher->leads) > MOST_LEADS)
	{
		json_array_remove(searcher->leads, extreme_lead(searcher, -1));
		json_add_number(searcher->tried, "dropped_leads", 1);
	}
	return true;
}
