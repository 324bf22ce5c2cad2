/*
 * sweep.c
 *	  Charts name and group cells by their data, whatever their labels say.
 */
#include "report/sweep.h"

static void
add_cell(json_t *document, const char *workload, const char *spec,
		 const char *work_mem, const char *jit)
{
	json_array_append_new(
		json_object_get(document, "cells"),
		json_pack("{s:s, s:{s:s}, s:{s:s}, s:{s:s, s:s, s:s}}", "label",
				  "x, 2 clients, y=z", "workload", "name", workload, "build",
				  "spec", spec, "settings", "fsync", "off", "work_mem",
				  work_mem, "jit", jit));
}

static void
expect(const json_t *document, const char *curve, const char *values)
{
	const json_t *cell = json_array_get(json_object_get(document, "cells"), 0);
	g_autofree char *got_curve = sweep_curve_name(document, cell);
	g_autofree char *got_values = sweep_values(document, cell);

	g_assert_cmpstr(got_curve, ==, curve);
	g_assert_cmpstr(got_values, ==, values);
}

static void
test_names(void)
{
	g_autoptr(json_t) document = json_pack("{s:[]}", "cells");

	add_cell(document, "a, 8 clients", "stock", "1MB", "on");
	add_cell(document, "other", "stock", "9MB", "off");
	expect(document, "a, 8 clients", NULL);

	add_cell(document, "a, 8 clients", "stock", "2MB", "on");
	expect(document, "a, 8 clients, work_mem=1MB", "1MB");

	add_cell(document, "a, 8 clients", "stock", "1MB", "off");
	expect(document, "a, 8 clients, work_mem=1MB, jit=on", "1MB, jit=on");

	add_cell(document, "a, 8 clients", "dyno", "1MB", "on");
	expect(document, "a, 8 clients, work_mem=1MB, jit=on, stock",
		   "1MB, jit=on");

	/* A replay */
	json_object_set_new(document, "columns", json_array());
	expect(document, "x, 2 clients, y=z", NULL);
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/sweep/names", test_names);
	return g_test_run();
}
