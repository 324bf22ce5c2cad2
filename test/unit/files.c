/*
 * files.c
 *	  Tests of reading users' text, and of restoring trees.
 */
#include "common/files.h"

#include <sys/time.h>

#include "common/mirror.h"
#include "common/text.h"

static char *scratch;

static char *
put(const char *name, const char *bytes, gssize length)
{
	char *path = path_join(scratch, name);
	g_autofree char *dir = g_path_get_dirname(path);

	g_assert_true(dir_make(dir, NULL));
	g_assert_true(g_file_set_contents(path, bytes, length, NULL));
	return path;
}

#define BYTES(literal) literal, sizeof(literal) - 1

static void
test_encodings(void)
{
	static const struct
	{
		const char *bytes;
		gssize length;
	} forms[] = {{BYTES("x\xc3\xa9\n")},
				 {BYTES("\xef\xbb\xbfx\xc3\xa9\r\n")},
				 {BYTES("x\xe9\r")},
				 {BYTES("\xff\xfex\0\xe9\0\r\0\n\0")},
				 {BYTES("\xfe\xff\0x\0\xe9\0\n")},
				 {BYTES("x\0\xe9\0\n\0")}};
	g_autofree char *binary = put("binary", BYTES("ELF\0\0\1"));

	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
	{
		g_autofree char *path = put("text", forms[i].bytes, forms[i].length);
		g_autofree char *text = text_read(path, 1, NULL);

		g_assert_cmpstr(text, ==, "x\xc3\xa9\n");
	}
	g_assert_null(text_read(binary, 1, NULL));
	g_assert_null(text_read("/dev/zero", 1, NULL));
}

static void
test_mirror(void)
{
	g_autofree char *from = path_join(scratch, "from");
	g_autofree char *to = path_join(scratch, "to");
	g_autofree char *changed = NULL;
	g_autofree char *added = NULL;
	g_autofree char *text = NULL;

	g_free(put("from/dir/file", "before", -1));
	g_assert_true(tree_mirror(from, to, NULL));

	/* The same size, and no sooner than a server could have started */
	g_usleep(20000);
	changed = put("to/dir/file", "after!", -1);
	added = put("to/dir/new/file", "", -1);
	g_assert_true(tree_mirror(from, to, NULL));

	text = file_peek(changed);
	g_assert_cmpstr(text, ==, "before");
	g_assert_false(path_exists(added));
}

/* Large files are mended in place, whether they changed, grew or shrank. */
static void
test_mend(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(3);
	g_autofree char *wanted = g_strnfill(300000, 'a');
	g_autofree char *from = put("wanted", wanted, -1);

	for (int trial = 0; trial < 20; trial++)
	{
		int length =
			300000 + (trial % 3 - 1) * g_rand_int_range(random, 1, 99999);
		g_autofree char *changed = g_strnfill(length, 'a');
		g_autofree char *to = NULL;
		g_autofree char *text = NULL;

		changed[g_rand_int_range(random, 0, length)] = 'b';
		to = put("mended", changed, -1);
		g_assert_cmpint(utimes(to, (struct timeval[2]){{0}}), ==, 0);
		g_assert_true(tree_mirror(from, to, NULL));
		text = file_peek(to);
		g_assert_true(streq(text, wanted));
	}
}

int
main(int argc, char **argv)
{
	int status;

	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/files/encodings", test_encodings);
	g_test_add_func("/files/mirror", test_mirror);
	g_test_add_func("/files/mend", test_mend);
	scratch = g_dir_make_tmp("pgdyno-test-XXXXXX", NULL);
	status = g_test_run();
	tree_remove(scratch, NULL);
	g_free(scratch);
	return status;
}
