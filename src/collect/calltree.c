/*
 * calltree.c
 *	  A profile as a tree of calls.
 */
#include "collect/calltree.h"

#include <math.h>

#include "common/json.h"

#define UNKNOWN "[unknown]"

static json_t *
callee(json_t *node, const char *name)
{
	if (!json_object_get(node, name))
		json_object_set_new(node, name, json_object());
	return json_object_get(node, name);
}

/*
 * The function in a line "ADDRESS SYMBOL (FILE)", or NULL if it is in no file:
 * code without frame pointers leaves such nonsense in a stack.
 */
static char *
function_of(char *line, bool below_user_code)
{
	char *address = g_strchug(line);
	char *symbol = strchr(address, ' ');
	char *file = symbol ? strstr(symbol, " (") : NULL;
	g_autofree char *base = NULL;
	bool is_kernel;

	if (!file || file == symbol)
		return NULL;
	is_kernel = g_str_has_prefix(file, " ([kernel") ||
				(!below_user_code && symbol - address == 16 &&
				 g_str_has_prefix(address, "ffff"));
	*file = '\0';
	file += strlen(" (");
	if (!streq(++symbol, UNKNOWN))
	{
		/* Clones such as f.isra.0 and f.cold come and go between builds. */
		return g_strdup_printf("%.*s%s", (int) strcspn(symbol + 1, ".@") + 1,
							   symbol, is_kernel ? KERNEL_MARK : "");
	}
	if (is_kernel)
		return g_strdup("[kernel]" KERNEL_MARK);
	if (g_str_has_prefix(file, UNKNOWN))
		return NULL;
	base = g_path_get_basename(file);
	return g_strdup_printf("[%.*s]", (int) strcspn(base, ")"), base);
}

/* "functions" come innermost first. */
static void
add_stack(json_t *tree, const GPtrArray *functions, double weight)
{
	json_t *node = functions->len > 0 ? tree : callee(tree, UNKNOWN);

	for (guint i = functions->len; i-- > 0;)
	{
		g_autofree char *name = g_utf8_make_valid(functions->pdata[i], -1);

		/* A row of frames with no symbols tells no more than one. */
		if (*name != '[' || i + 1 == functions->len ||
			!streq(name, functions->pdata[i + 1]))
			node = callee(node, name);
	}
	json_add_number(node, OWN_WEIGHT, weight);
}

json_t *
calltree_from_perf(char *script)
{
	json_t *tree = json_object();
	json_t *profile = json_pack("{s:b, s:o}", "kernel", false, "tree", tree);
	double samples = 0;

	/* A sample is a line "PERIOD EVENT:", and an indented one a frame. */
	for (char *line = strsep(&script, "\n"); line;)
	{
		g_autoptr(GPtrArray) functions = g_ptr_array_new_with_free_func(g_free);
		char *event;
		double period = g_ascii_strtod(line, &event);
		bool below_user_code = false;

		while ((line = strsep(&script, "\n")) && *line == '\t')
		{
			char *function = function_of(line, below_user_code);

			if (!function)
				continue;
			g_ptr_array_add(functions, function);
			if (g_str_has_suffix(function, KERNEL_MARK))
				json_object_set(profile, "kernel", json_true());
			else
				below_user_code = true;
		}
		if (!(period > 0))
			continue;
		event[strcspn(event, ":")] = '\0';
		if (samples++ == 0)
			json_put_text(profile, "event", g_strstrip(event));
		add_stack(tree, functions, round(period / 1000));
	}
	json_put_number(profile, "samples", samples);
	return profile;
}

void
calltree_add(json_t *to, json_t *from, double scale)
{
	const char *name;
	json_t *node;

	json_object_foreach(from, name, node)
	{
		if (streq(name, OWN_WEIGHT))
			json_add_number(to, OWN_WEIGHT, scale * json_number_value(node));
		else
			calltree_add(callee(to, name), node, scale);
	}
}

double
calltree_weight(json_t *tree)
{
	double weight = json_number_value(tree);
	const char *name;
	json_t *node;

	json_object_foreach(tree, name, node)
		weight += calltree_weight(node);
	return weight;
}

static void
walk(json_t *tree, GPtrArray *functions, StackVisitor visit, void *arg)
{
	const char *name;
	json_t *node;

	json_object_foreach(tree, name, node)
	{
		if (!streq(name, OWN_WEIGHT))
		{
			g_ptr_array_add(functions, (char *) name);
			walk(node, functions, visit, arg);
			g_ptr_array_remove_index(functions, functions->len - 1);
		}
		else if (functions->len > 0)
			visit(functions, json_number_value(node), arg);
	}
}

void
calltree_walk(json_t *tree, StackVisitor visit, void *arg)
{
	g_autoptr(GPtrArray) functions = g_ptr_array_new();

	walk(tree, functions, visit, arg);
}
