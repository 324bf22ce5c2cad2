/*
 * table.c
 *	  Tests of how a table that is too wide is split.
 */
#include "report/table.h"

static void
expect(const char *alignment, int width, const char *expected)
{
	g_autoptr(Table) table = table_new(alignment);
	g_autoptr(Writer) writer = writer_new(WRITER_FILE);

	table_head(table, ARGV("server", "clients", "throughput", "efficiency"));
	table_row(table, ARGV("stock", "8", "1,000", "50"));
	writer->width = width;
	table_render(table, writer);
	g_assert_cmpstr(writer->text->str, ==, expected);
}

static void
test_fits(void)
{
	expect("lr|r", 39,
		   "server  clients  throughput  efficiency\n"
		   "stock         8       1,000          50\n");
}

static void
test_keys_are_repeated(void)
{
	const char *split = "server  clients  throughput\n"
						"stock         8       1,000\n"
						"\n"
						"server  clients  efficiency\n"
						"stock         8          50\n";

	expect("lr|r", 38, split);

	/* Even if no other column fits beside them */
	expect("lr|r", 20, split);
}

static void
test_first_column_is_the_default_key(void)
{
	expect("lr", 38,
		   "server  clients  throughput\n"
		   "stock         8       1,000\n"
		   "\n"
		   "server  efficiency\n"
		   "stock           50\n");
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/table/fits", test_fits);
	g_test_add_func("/table/keys", test_keys_are_repeated);
	g_test_add_func("/table/default-key", test_first_column_is_the_default_key);
	return g_test_run();
}
