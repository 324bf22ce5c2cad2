/*
 * elapsed.c
 *	  How much measuring a stored cell has had.
 */
#include "store/elapsed.h"

#include "common/json.h"

double
effort_of_boot(const json_t *sample)
{
	return json_number_value(
		json_object_get(json_object_get(sample, "details"), "build_seconds"));
}

Effort
effort_of(const json_t *cell)
{
	Effort effort = {0};
	json_t *sample;
	size_t i;

	/* A round has a sample for each side, and each has the time of them all. */
	json_array_foreach(json_object_get(cell, "samples"), i, sample)
	{
		effort.build_seconds += effort_of_boot(sample);
		if (json_number_at(sample, "side") != 0)
			continue;
		effort.rounds++;
		effort.seconds +=
			json_number_at(json_object_get(sample, "details"), "visit_seconds");
	}
	return effort;
}
