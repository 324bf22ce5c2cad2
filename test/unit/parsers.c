/*
 * parsers.c
 *	  The fuzzer's seeds and findings, and seeded damage to each.
 */
#include "../tools/parsers.h"

#define DAMAGED_COPIES 100

static char *dir;

static void
try_damage(const Parser *parser, const char *data, size_t size)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int copy = 0; copy < DAMAGED_COPIES && size > 0; copy++)
	{
		g_autoptr(GString) damaged = g_string_new_len(data, (gssize) size);
		int at = g_rand_int_range(random, 0, (int) size);

		if (copy % 2)
			damaged->str[at] = (char) g_rand_int(random);
		else
			g_string_erase(damaged, at, MIN(copy, (int) size - at));
		parser_try(parser, dir, damaged->str, damaged->len);
	}
}

static void
test_parser(const void *arg)
{
	const Parser *parser = arg;
	g_autofree char *inputs =
		g_test_build_filename(G_TEST_DIST, "test/fuzz", parser->name, NULL);
	g_autoptr(GPtrArray) names = dir_list(inputs);

	g_assert_cmpuint(names->len, >, 0);
	for (guint i = 0; i < names->len; i++)
	{
		g_autofree char *path = path_join(inputs, names->pdata[i]);
		g_autofree char *data = NULL;
		gsize size;
		bool accepted;

		g_test_message("%s", path);
		g_assert_true(g_file_get_contents(path, &data, &size, NULL));
		accepted = parser_try(parser, dir, data, size);
		g_assert_true(accepted || !g_str_has_prefix(names->pdata[i], "seed"));
		g_assert_true(!accepted ||
					  !g_str_has_prefix(names->pdata[i], "refused"));
		try_damage(parser, data, size);
	}
}

int
main(int argc, char **argv)
{
	int status;

	g_test_init(&argc, &argv, NULL);

	/* A replay may name one of our workloads. */
	g_setenv("PGDYNO_DATADIR", g_test_get_dir(G_TEST_DIST), TRUE);
	for (size_t i = 0; i < G_N_ELEMENTS(parsers); i++)
	{
		g_autofree char *name = g_strconcat("/parsers/", parsers[i].name, NULL);

		g_test_add_data_func(name, &parsers[i], test_parser);
	}
	dir = g_dir_make_tmp("pgdyno-test-XXXXXX", NULL);
	status = g_test_run();
	tree_remove(dir, NULL);
	g_free(dir);
	return status;
}
