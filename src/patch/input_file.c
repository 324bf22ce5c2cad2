/*
 * input_file.c
 *	  One file or mail of the input, and its place in a series.
 *
 * A file's name outranks the subject inside it, since people renumber patches
 * by renaming them.
 */
#include "patch/input_file.h"

#include "common/text.h"
#include "patch/diff.h"

#define TAG "(?i)^\\s*(?:\\[[^]]*\\]\\s*)*\\[(?=[^]]*(?:PATCH|RFC))"
#define VERSION_IN_NAME "(?i)(?:^|[-_./ ])v(\\d{1,9})(?=[-_./]|$)"
#define SCRIPT_NAME "(?i)\\.(sql|pgbench|pgb|bench|sh|bash|pl|py)(\\.txt)?$"
#define PATCH_NAME "(?i)\\.(patch|diff)$"

bool
subject_is_reply(const char *subject)
{
	return text_matches("(?i)^\\s*(\\[[^]]*\\]\\s*)*(re|aw|sv)\\s*:", subject);
}

bool
subject_is_patch(const char *subject)
{
	return text_matches(TAG, subject) && !subject_is_reply(subject);
}

int
subject_total(const char *subject)
{
	return text_capture_number(TAG "[^]]*\\d/(\\d{1,4})\\b", subject, -1);
}

static int
subject_number(const char *subject)
{
	return text_capture_number(TAG "[^]]*?\\b(\\d{1,4})/\\d", subject, -1);
}

static void
read_position(InputFile *input, const Origin *origin, const char *file)
{
	int in_subject = subject_number(origin->subject);
	int in_name =
		text_capture_number("(?i)(?|^(?:v[\\d.]+[a-z]?[-_])?(0\\d{1,3})|"
							"[-_.](00\\d\\d))(?=[-_.]|$)",
							file, -1);
	int version = text_capture_number("(?i)^v(\\d{1,9})(?:[-_.]|$)", file, -1);
	int total = subject_total(origin->subject);

	if (version < 0)
		version = text_capture_number(TAG "[^]]*?(?:\\b|PATCH)v(\\d{1,9})",
									  origin->subject, -1);
	if (version < 0)
		version = text_capture_number(".*" VERSION_IN_NAME, origin->name, -1);
	input->version = MAX(version, 0);

	/* A mail that says [PATCH] and no more is the first of one. */
	input->number = in_name >= 0 ? in_name
					: in_subject >= 0
						? in_subject
						: origin->mailed && subject_is_patch(origin->subject);
	if (input->number == in_subject)
		input->total = MAX(total, 0);
	if (text_matches("(?i)0000-cover-letter", file) ||
		(in_subject == 0 && in_name <= 0))
		input->kind = INPUT_FILE_COVER;
}

/* The last part of a path, less the words and endings that say nothing of it */
static GString *
bare_name(const char *path)
{
	g_autofree char *name =
		text_capture("(?is)^(?:.*/)?(?:no-?cfbot[-_.]*)?(.*?)"
					 "(?:\\.(?:patch|diff|txt|mbox|tar|tgz|zip|gz|bz2|xz|zst)|"
					 "[-_.]no-?cfbot)*\\z",
					 path);

	return g_string_new(name);
}

static void
prefer_surer(Label *label, Label other)
{
	if (other.branches &&
		(!label->branches || other.certainty < label->certainty))
		*label = other;
}

/* Takes the label out of "name", if that is where it is. */
static Label
read_label(const Origin *origin, GString *name, const char *title)
{
	g_autoptr(GString) container = bare_name(origin->container);
	Label label = label_from_name(name, title);
	Label directory = label_from_directories(origin->name);

	/* In a mail, it is the sender who named the directories. */
	if (origin->mailed && directory.certainty == LABEL_DOUBTFUL)
		directory.certainty = LABEL_SURE;
	prefer_surer(&label, label_from_subject(origin->subject));
	prefer_surer(&label, directory);
	prefer_surer(&label, label_from_name(container, NULL));
	prefer_surer(&label, label_from_directories(origin->container));
	return label;
}

static InputFile *
begin_file(const Origin *origin)
{
	InputFile *input = g_new0(InputFile, 1);
	g_autofree char *file =
		origin->name ? g_path_get_basename(origin->name) : NULL;
	g_autoptr(GString) name = bare_name(file);
	g_autoptr(GRegex) varying =
		g_regex_new(VERSION_IN_NAME "|[-_.]", G_REGEX_RAW, 0, NULL);

	input->name = text_recode(file				? file
							  : origin->subject ? origin->subject
												: origin->source);
	input->title =
		text_capture("^\\s*(?:\\[[^]]*\\]\\s*)*(.+)", origin->subject);
	input->author = g_strdup(origin->author);
	input->date = origin->date;
	input->mailed = origin->mailed;
	input->posting = origin->posting;
	input->is_discussion = origin->is_discussion;
	input->nocfbot = origin->nocfbot;
	input->is_txt =
		origin->mailed &&
		text_matches("(?i)\\.txt$", file ? file : origin->container);
	read_position(input, origin, name->str);
	input->label = read_label(origin, name, input->title);
	input->stem = g_regex_replace_literal(
		varying, file ? name->str : input->name, -1, 0, "", 0, NULL);
	return input;
}

InputFile *
input_file_new(const Origin *origin, const char *text)
{
	bool is_script = text_matches(SCRIPT_NAME, origin->name);
	char *diff = text && !is_script ? diff_extract(text) : NULL;
	InputFile *file;

	if (!diff && !is_script && !text_matches(PATCH_NAME, origin->name) &&
		subject_number(origin->subject) != 0)
		return NULL;
	file = begin_file(origin);
	file->diff = diff;
	file->base_commit =
		text_capture("(?m)^base-commit: ([0-9a-f]{7,64})\\s*$", text);
	if (is_script)
		file->kind = INPUT_FILE_SCRIPT;
	else if (!diff && file->kind != INPUT_FILE_COVER)
	{
		file->kind = INPUT_FILE_DAMAGED;
		file->damage = g_strdup("it holds no unified or context diff");
	}
	return file;
}

InputFile *
input_file_damaged(const Origin *origin, const char *damage)
{
	InputFile *file = begin_file(origin);

	file->kind = INPUT_FILE_DAMAGED;
	file->damage = g_strdup(damage);
	return file;
}

bool
input_file_same_position(const InputFile *a, const InputFile *b)
{
	return a->number == b->number && (a->number > 0 || streq(a->stem, b->stem));
}

bool
input_file_same_name(const InputFile *a, const InputFile *b)
{
	return streq(a->stem, b->stem) || (a->title && streq(a->title, b->title));
}

void
input_file_free(InputFile *file)
{
	g_free(file->name);
	g_free(file->title);
	g_free(file->author);
	g_free(file->stem);
	g_free(file->diff);
	g_free(file->base_commit);
	g_free(file->damage);
	g_free(file);
}
