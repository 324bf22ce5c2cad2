/*
 * c_source.c
 *	  Finding the functions of a C file, in any style.
 */
#include "validate/c_source.h"

typedef struct Case
{
	const char *name;
	const char *text;
	const char *functions;
	const char *code; /* a character for each line */
} Case;

static const Case cases[] = {
	{"pgindent", "/*\n * f() {\n */\nstatic int\nf(void)\n{\n\n\treturn 1;\n}",
	 "f 4-9;", "   xxx xx"},
	{"one-line", "int f(void) { return 1; }\nint g(int (*h)(int)) {\n}",
	 "f 1-1;g 2-3;", "xxx"},
	{"attribute", "target(\"sse\")\nint\nf(void)\n{\n}", "f 1-5;", "xxxxx"},
	{"data", "int a[] = {\nf(1)\n};\nstruct s\n{\nint (*f)(void);\n};", "",
	 "xxxxxxx"},
	{"macro", "#define F(x) \\\n\tf(x) { \\\n}\nint\ng()\n{\n}", "g 4-7;",
	 "xxxxxxx"},
	{"literals", "int f()\n{\n\"}\\\"\"; '}'; // }\n/* } */\n}", "f 1-5;",
	 "xxx x"},
	{"branches",
	 "int f()\n{\n#if A\nif (a) {\n#else\nif (b) {\n#endif\n}\n}\nint g() {}",
	 "f 1-9;g 10-10;", "xxxxxxxxxx"},
	{"crlf", "#define A \\\r\n{\r\nint f()\r\n{\r\n\r\n}", "f 3-6;", "xxxx x"},
	{"unfinished", "int f()\n{\n/* }", "", "xx "},
};

static void
test_case(const void *arg)
{
	const Case *test = arg;
	g_autoptr(CSource) source = c_source_read(test->text);
	g_autoptr(GString) functions = g_string_new(NULL);
	g_autoptr(GString) code = g_string_new(NULL);

	for (guint i = 0; i < source->functions->len; i++)
	{
		const CFunction *function =
			&g_array_index(source->functions, CFunction, i);

		g_string_append_printf(functions, "%s %d-%d;", function->name,
							   function->first, function->last);
		g_assert_cmpstr(c_source_function_at(source, function->last), ==,
						function->name);
	}
	for (int line = 1; line <= (int) source->has_code->len; line++)
		g_string_append_c(code, c_source_has_code(source, line) ? 'x' : ' ');
	g_assert_cmpstr(functions->str, ==, test->functions);
	g_assert_cmpstr(code->str, ==, test->code);
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
	{
		g_autofree char *name = g_strconcat("/c_source/", cases[i].name, NULL);

		g_test_add_data_func(name, &cases[i], test_case);
	}
	return g_test_run();
}
