/*
 * contender.c
 *	  The operands of compare: [NAME=]SPEC[+PATCH]...
 *
 * A directory or a git revision may have "=" or "+" in its own name.  So an
 * operand that is a directory is taken whole, and a "+" counts only before the
 * name of a file that exists.
 */
#include "build/contender.h"

#include "build/spec.h"
#include "common/text.h"

static void
contender_free(void *arg)
{
	Contender *contender = arg;

	g_free(contender->name);
	g_free(contender->spec);
	g_ptr_array_unref(contender->patches);
	g_clear_pointer(&contender->build, build_unref);
	g_free(contender);
}

static void
split_patches(Contender *contender)
{
	char *spec = contender->spec;

	for (char *plus = spec + strlen(spec);
		 --plus > spec && !g_file_test(spec, G_FILE_TEST_IS_DIR);)
		if (*plus == '+' && g_file_test(plus + 1, G_FILE_TEST_IS_REGULAR))
		{
			g_ptr_array_insert(contender->patches, 0, g_strdup(plus + 1));
			*plus = '\0';
		}
}

/* As in "stock+v2.patch" */
static char *
default_name(const Contender *contender)
{
	g_autoptr(GString) name = g_string_new(contender->spec);

	for (guint i = 0; i < contender->patches->len; i++)
	{
		g_autofree char *base =
			g_path_get_basename(contender->patches->pdata[i]);

		g_string_append_printf(name, "+%s", base);
	}
	return text_recode(name->str);
}

static bool
read_operand(Contender *contender, const char *operand, GError **error)
{
	g_autofree char *name = g_file_test(operand, G_FILE_TEST_IS_DIR)
								? NULL
								: text_capture("^([^=:/+]+)=.", operand);
	g_autofree char *missing = NULL;

	contender->is_named = name != NULL;
	contender->spec = g_strdup(name ? operand + strlen(name) + 1 : operand);
	split_patches(contender);
	contender->name = name ? text_recode(name) : default_name(contender);
	if ((missing =
			 text_capture("^(?:stock|dyno)[^+]*\\+(.*)", contender->spec)))
		return refuse(error, "there is no patch \"%s\"", missing) ||
			   error_hint(error, "write SPEC+FILE, as in stock+v2.patch");
	return build_check_spec(contender->spec, error);
}

static bool
make_name_unique(const GPtrArray *all, guint index, GError **error)
{
	Contender *contender = all->pdata[index];

	for (guint i = 0; i < index; i++)
	{
		g_autofree char *taken = NULL;

		if (!streq(contender->name, ((Contender *) all->pdata[i])->name))
			continue;
		if (contender->is_named)
			return refuse(error, "two SPECs are named \"%s\"",
						  contender->name) ||
				   error_hint(error, "give each a name of its own");
		taken = contender->name;
		contender->name = g_strdup_printf("%s #%u", taken, index + 1);
	}
	return true;
}

GPtrArray *
contenders_parse(char *const *operands, GError **error)
{
	g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(contender_free);

	for (; *operands; operands++)
	{
		Contender *contender = g_new0(Contender, 1);

		contender->patches = strlist_new(NULL);
		g_ptr_array_add(all, contender);
		if (!read_operand(contender, *operands, error) ||
			!make_name_unique(all, all->len - 1, error))
			return NULL;
	}
	return g_steal_pointer(&all);
}
