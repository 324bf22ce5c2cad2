/*
 * elapsed.c
 *	  The rounds and seconds that a stored cell has been measured for.
 */
#include "store/elapsed.h"

#include "common/json.h"
#include "store/records.h"

double
elapsed_of_boot(const json_t *sample)
{
	return json_number_value(
		json_object_get(sample_get(sample, details), "build_seconds"));
}

Elapsed
elapsed_of(const json_t *cell)
{
	Elapsed elapsed = {0};
	json_t *sample;
	size_t i;

	/* A round has a sample for each side, and each has the time of them all. */
	json_array_foreach(cell_get(cell, samples), i, sample)
	{
		elapsed.build_seconds += elapsed_of_boot(sample);
		if (sample_get(sample, side) != 0)
			continue;
		elapsed.rounds++;
		elapsed.seconds +=
			json_number_at(sample_get(sample, details), "visit_seconds");
	}
	return elapsed;
}
