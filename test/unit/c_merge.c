/*
 * c_merge.c
 *	  Tests of merging a hook into code that has changed.
 */
#include "source/c_merge.h"

#include "common/files.h"

#define FUNCTION(name, body) "\nvoid\n" name "(int lock)\n{\n" body "}\n"
#define OTHER                                                                  \
	FUNCTION("other", "\tqueue(lock);\n\tsleep(lock);\n\twake(lock);\n")
#define TOP "#include \"a.h\"\n#include \"b.h\"\n"
#define OUR_TOP "#include \"hooks.h\"\n"
#define QUEUE "\tqueue(lock);\n"
#define HOOK "\thook(lock);\n"
#define SLEEP "\tsleep(lock);\n"
#define WAKE "\twake(lock);\n"

static const char base[] = TOP FUNCTION("wait", QUEUE SLEEP WAKE) OTHER;
static const char ours[] =
	TOP OUR_TOP FUNCTION("wait", QUEUE HOOK SLEEP WAKE) OTHER;

static void
assert_merges(const char *theirs, const char *expected)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *merged = c_merge(base, ours, theirs, &error);

	g_assert_no_error(error);
	g_assert_cmpstr(merged, ==, expected);
}

static void
assert_refused(const char *theirs, const char *reason)
{
	g_autoptr(GError) error = NULL;

	g_assert_null(c_merge(base, ours, theirs, &error));
	g_assert_true(error_is(error, DYNO_ERROR_UNBUILDABLE));
	g_assert_cmpstr(error->message, ==, reason);
}

static void
assert_body_merges(const char *theirs, const char *expected)
{
	g_autofree char *file =
		g_strdup_printf(TOP FUNCTION("wait", "%s") OTHER, theirs);
	g_autofree char *merged =
		g_strdup_printf(TOP OUR_TOP FUNCTION("wait", "%s") OTHER, expected);

	assert_merges(file, merged);
}

/* The other function has the same lines, and now stands where ours stood. */
static void
test_moved_function(void)
{
	assert_merges(TOP OTHER FUNCTION("wait", QUEUE SLEEP WAKE),
				  TOP OUR_TOP OTHER FUNCTION("wait", QUEUE HOOK SLEEP WAKE));
}

static void
test_edited_neighbours(void)
{
	assert_body_merges(QUEUE "\tsleep(lock, 1);\n" WAKE,
					   QUEUE HOOK "\tsleep(lock, 1);\n" WAKE);
	assert_body_merges("\tqueue(lock, 1);\n" SLEEP WAKE,
					   "\tqueue(lock, 1);\n" HOOK SLEEP WAKE);
	assert_body_merges("\tqueue(lock, 1);\n\tsleep(lock, 1);\n" WAKE,
					   "\tqueue(lock, 1);\n" HOOK "\tsleep(lock, 1);\n" WAKE);
	assert_body_merges(QUEUE "\tcount();\n" SLEEP WAKE,
					   QUEUE HOOK "\tcount();\n" SLEEP WAKE);
	assert_body_merges("\tif (lock)\n\t{\n\t" QUEUE "\t" SLEEP "\t}\n" WAKE,
					   "\tif (lock)\n\t{\n\t" QUEUE HOOK "\t" SLEEP
					   "\t}\n" WAKE);
	assert_merges("#include \"c.h\"\n" FUNCTION("wait", QUEUE SLEEP WAKE) OTHER,
				  "#include \"c.h\"\n" OUR_TOP FUNCTION(
					  "wait", QUEUE HOOK SLEEP WAKE) OTHER);
}

static void
test_refusals(void)
{
	assert_refused(TOP OTHER, "wait() is not there");
	assert_refused(TOP FUNCTION("wait", QUEUE WAKE) OTHER,
				   "wait() has changed too much");
	assert_refused(TOP "\nvoid\nwait(int l)\n{\n\tqueue(l);\n\tsleep(l);\n"
					   "\twake(l);\n}\n" OTHER,
				   "wait() no longer has \"lock\"");

	/* The hook would be called without the sleep. */
	assert_refused(TOP FUNCTION("wait", QUEUE "\tif (lock)\n\t" SLEEP WAKE)
					   OTHER,
				   "wait() has changed too much");
}

int
main(int argc, char **argv)
{
	g_autofree char *home = NULL;
	int status;

	g_test_init(&argc, &argv, NULL);
	home = g_dir_make_tmp("pgdyno-test-XXXXXX", NULL);
	g_setenv("PGDYNO_HOME", home, TRUE);
	g_test_add_func("/c_merge/moved_function", test_moved_function);
	g_test_add_func("/c_merge/edited_neighbours", test_edited_neighbours);
	g_test_add_func("/c_merge/refusals", test_refusals);
	status = g_test_run();
	tree_remove(home, NULL);
	return status;
}
