/*
 * branch.c
 *	  Which of PostgreSQL's branches a patch is said to be for.
 *
 * The lists have no rule for this.  A label stands before the patch's number
 * (v3-PG17-0001-x), or at either end of its name (x-REL_15-16, HEAD_x), or in
 * the subject's tag, or names a directory.  What might as well be something
 *else is marked so, and is believed only if another patch confirms it.
 */
#include "patch/branch.h"

#include "common/text.h"

#define OLDEST_MAJOR 9

#define MAJOR "(?:9[._]?[0-6]|[12]\\d)"
#define NAMED                                                                  \
	"(?:v?(?:rel|pg|pgsql|postgres(?:ql)?)[-_ ]?v?" MAJOR                      \
	"(?:[-_]?stable)?|" MAJOR "[-_]stable|v?master|v?head)"
#define ITEM "(?:" NAMED "|v?" MAJOR ")"
#define MORE                                                                   \
	"(?:(?:[-_,+& ]+|\\.\\.)(?:(?:to|and|through)[-_ ])?" ITEM ")*"            \
	"(?:\\+|[-_ ](?:and|or)[-_ "                                               \
	"](?:older|earlier|below|newer|later|above|up))?"
#define BACK "back[-_]?(?:branch(?:es)?|patch|port)"

/* A bare number after another is part of a date or a version. */
#define NO_DATE "(?<!\\d{4}[-_]\\d\\d[-_]|[1-9]\\d{3}[-_]|\\d\\.|^v-)"
#define LABEL "(" NAMED MORE "|" NO_DATE "v?" MAJOR MORE "|" BACK ")"

#define WORD_START "(?<![^-_. (])"
#define WORD_END "(?![^-_. )])"
#define NUMBER "0\\d{3}" WORD_END

/* A leading "v12" is the version, and starts no range. */
#define PAST_VERSION "(?i)^(?:v\\d+[a-z]?(?=[-_.]))?+.*?" WORD_START

/* What may follow a label at the end of a name */
#define TAIL "(?:[-_.](?:only|branch(?:es)?|v\\d+|" BACK "))*\\)?$"

Branches
branches_of_major(int major)
{
	return major >= OLDEST_MAJOR && major < MASTER_BIT ? (Branches) 1 << major
													   : 0;
}

static int
bit_of(const char *item)
{
	return *item == '9'				? OLDEST_MAJOR
		   : g_ascii_isdigit(*item) ? (int) g_ascii_strtoll(item, NULL, 10)
									: MASTER_BIT;
}

static Branches
span(int one, int other)
{
	return (G_MAXUINT64 << MIN(one, other)) &
		   (G_MAXUINT64 >> (MASTER_BIT - MAX(one, other)));
}

/* Two that a hyphen joins are a range, and more are a list. */
static Branches
branches_in(const char *label)
{
	g_auto(GStrv) items =
		text_capture_all("(?i)(" MAJOR "|master|head)", label);
	guint count = g_strv_length(items);
	Branches branches = 0;

	if (count == 0)
		return label ? BRANCH_BACK : 0;
	for (guint i = 0; i < count; i++)
		branches |= (Branches) 1 << bit_of(items[i]);
	if (count == 2 &&
		text_matches("(?i)(\\d|stable|master|head)(-|\\.\\.|[-_ ](to|through)"
					 "[-_ ])" ITEM,
					 label))
		branches |= span(bit_of(items[0]), bit_of(items[1]));
	if (text_matches("(?i)(older|earlier|below)$", label))
		branches |= span(OLDEST_MAJOR, bit_of(items[count - 1]));
	if (text_matches("(?i)(\\+|newer|later|above|up)$", label))
		branches |= span(bit_of(items[count - 1]), MASTER_BIT);
	return branches;
}

/* Takes the first group of the pattern out of the name, and returns it. */
static char *
cut(GString *name, const char *pattern)
{
	char *label = text_capture(pattern, name->str);
	const char *place = label ? g_strrstr(name->str, label) : NULL;

	if (place)
		g_string_erase(name, place - name->str, (gssize) strlen(label));
	return label;
}

/* format-patch makes a name of the title, whatever words that has. */
static bool
is_from_title(const char *label, const char *title)
{
	g_autofree char *wanted = g_ascii_strdown(label, -1);
	g_autofree char *words = g_ascii_strdown(title ? title : "", -1);

	return strstr(g_strdelimit(words, " _.,", '-'),
				  g_strdelimit(wanted, " _.,", '-'));
}

Label
label_from_name(GString *name, const char *title)
{
	g_autofree char *label =
		cut(name, PAST_VERSION LABEL "(?:[-_.]v\\d+)?[-_.]" NUMBER);
	bool is_sure = label != NULL;

	/* In "x-v12-0001" too, that is the version. */
	if (text_matches("(?i)^v\\d+$", label) &&
		!text_matches("(?i)" WORD_START "v\\d", name->str))
		return (Label){branches_in(label), LABEL_VERSION};

	if (!label && ((label = cut(name, PAST_VERSION LABEL TAIL)) ||
				   (label = cut(name, "(?i)^(?:v\\d+[-_.])?(?:" NUMBER
									  ".)?(?:v\\d+[-_.])?"
									  "(" NAMED MORE ")" WORD_END))))
	{
		bool has_version = text_matches("(?i)" WORD_START "v\\d", name->str);

		if (text_matches("(?i)^v\\d+$", label) && !has_version)
			return (Label){branches_in(label), LABEL_VERSION};

		/* With no title to go by, "list-head" may well be about a list. */
		is_sure = !is_from_title(label, title) &&
				  (text_matches("(?i)[a-z]{2}.*\\d|\\d.*[a-z]|^v.*v", label) ||
				   (title && (has_version || !g_ascii_isdigit(*label))));
	}
	if (!label &&
		(label = cut(name, "(?i)" WORD_START "(" NAMED MORE ")" WORD_END)))
		is_sure = !is_from_title(label, title) &&
				  text_matches(title ? "\\d" : "^REL", label);
	if (!label && (label = cut(name, "(?i)^(v" MAJOR ")" WORD_END)))
		return (Label){branches_in(label), LABEL_VERSION};
	return (Label){branches_in(label), is_sure ? LABEL_SURE : LABEL_DOUBTFUL};
}

Label
label_from_subject(const char *subject)
{
	g_autofree char *tags =
		text_capture("^\\s*((?:\\[[^]]*\\]\\s*)+)", subject);
	g_autofree char *label = text_capture(
		"(?i)(?|[-[ ,](" NAMED MORE ")|PATCH(?: v\\d+)? (" MAJOR MORE ")|"
		"PATCH v\\d+[- ](v" MAJOR MORE "))(?=[] ,])",
		tags);

	return (Label){branches_in(label), LABEL_SURE};
}

/* A user may keep anything in a directory called "pg17". */
Label
label_from_directories(const char *path)
{
	g_autofree char *label =
		text_capture("(?i)^(?:.*/)?(?|" LABEL "|[^/]*?" WORD_START
					 "(" NAMED MORE ")" WORD_END "[^/]*)/",
					 path);

	return (Label){branches_in(label), text_matches("(?i)^v\\d+$", label)
										   ? LABEL_VERSION
										   : LABEL_DOUBTFUL};
}

char *
branches_describe(Branches branches)
{
	GString *text = g_string_new(NULL);

	if (branches == BRANCH_BACK)
		g_string_assign(text, "back branches");
	for (int first = OLDEST_MAJOR; first <= MASTER_BIT; first++)
	{
		int last = first;

		if (!(branches >> first & 1))
			continue;
		while (last < MASTER_BIT && branches >> (last + 1) & 1)
			last++;
		if (text->len > 0)
			g_string_append(text, " and ");
		else if (first < MASTER_BIT)
			g_string_append(text, "PostgreSQL ");
		if (last > first)
			g_string_append_printf(text, "%d to ", first);
		if (last == MASTER_BIT)
			g_string_append(text, "master");
		else
			g_string_append_printf(text, "%d", last);
		first = last;
	}
	return g_string_free(text, FALSE);
}
