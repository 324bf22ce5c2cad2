/*
 * chart.c
 *	  The chart of a bisect: the speed of each build that was measured.
 */
#include "bisect/chart.h"

#include <math.h>

#include "common/json.h"
#include "store/records.h"

void
bisect_draw(const json_t *result, const json_t *document, Charts *charts)
{
	const json_t *positions =
		json_object_get(result_get(result, plan), "positions");
	g_autoptr(Chart) chart =
		chart_new("Speed relative to the good end", SCALE_LOG,
				  json_text_at(document, "repo") ? "commits after the good end"
												 : "builds after the first",
				  SCALE_WHOLE);
	static const char *const purposes[][2] = {
		{"search", "searched"}, {"confirm", "confirmed"}, {"ends", "ends"}};
	json_t *item;
	size_t i;

	for (int colour = 0; colour < (int) G_N_ELEMENTS(purposes); colour++)
	{
		chart_series(chart, purposes[colour][1], STROKE_POINTS, colour);
		json_array_foreach(json_object_get(document, "path"), i, item)
		{
			double base = json_number_at(item, "level") /
						  json_number_at(item, "speed_ratio");

			if (streq(json_text_at(item, "purpose"), purposes[colour][0]))
				chart_point(chart, json_number_at(item, "position"),
							json_number_at(item, "level"),
							base * json_number_at(item, "low"),
							base * json_number_at(item, "high"));
		}
	}
	if (json_object_size(positions) > 0)
		chart_point(chart, 0, 1, NAN, NAN);
	chart_rule(chart, 1);
	json_array_foreach(json_object_get(document, "changes"), i, item)
		chart_shade(
			chart, json_number_at(positions, json_text_at(item, "before")),
			json_number_at(positions, json_text_at(item, "first")), "change");
	chart_draw(chart, charts);
}
