/*
 * alternatives.c
 *	  Recognizing the versions of one patch for different branches.
 *
 * By itself, "fix_17.patch" may be the seventeenth try.  Beside "fix.patch" or
 * "fix_16.patch", it is the version for PostgreSQL 17.
 */
#include "patch/alternatives.h"

#include "patch/diff.h"

static bool
confirms_label(const InputFile *other, const InputFile *file)
{
	bool is_sure =
		other->label.branches && other->label.certainty == LABEL_SURE;

	if (other->kind != INPUT_FILE_PATCH || other->is_discussion ||
		other->label.branches == file->label.branches ||
		!input_file_same_position(other, file))
		return false;

	/* A directory may hold many versions of a series; one mail hardly does. */
	if (file->label.certainty == LABEL_VERSION)
		return other->version != file->version &&
			   input_file_same_name(other, file) &&
			   (is_sure ? (other->label.branches & BRANCH_MASTER) != 0
						: file->posting != 0 &&
							  (other->label.branches ||
							   !(other->nocfbot || other->is_txt)));
	return (other->version == file->version || !other->version ||
			!file->version) &&
		   diff_shares_file(other->diff, file->diff);
}

static void
confirm_labels(const GPtrArray *posting)
{
	g_autoptr(GArray) proven = g_array_new(FALSE, FALSE, sizeof(Label));

	for (guint i = 0; i < posting->len; i++)
	{
		const InputFile *file = posting->pdata[i];

		if (file->kind != INPUT_FILE_PATCH || !file->label.branches)
			continue;
		for (guint j = 0; j < posting->len; j++)
			if (file->label.certainty == LABEL_SURE ||
				confirms_label(posting->pdata[j], file))
			{
				g_array_append_val(proven, file->label);
				break;
			}
	}

	/* The rest of a series has the label too, even if it has no alternative. */
	for (guint i = 0; i < posting->len; i++)
	{
		InputFile *file = posting->pdata[i];
		Label *label = &file->label;
		bool is_proven = label->certainty == LABEL_SURE;

		for (guint j = 0; j < proven->len; j++)
			is_proven |=
				g_array_index(proven, Label, j).branches == label->branches &&
				g_array_index(proven, Label, j).certainty == label->certainty;
		if (!is_proven)
			label->branches = 0;
		else if (label->certainty == LABEL_VERSION)
			file->version = 0;
	}
}

/* The same commit under a longer name is a variant, whatever the name means. */
static bool
is_variant_of(const InputFile *file, const InputFile *other)
{
	return file->number > 0 && file->number == other->number &&
		   file->version == other->version && file->date == other->date &&
		   file->label.branches == other->label.branches &&
		   other->kind == INPUT_FILE_PATCH && !other->nocfbot &&
		   !other->is_txt && strlen(file->name) > strlen(other->name) &&
		   input_file_same_name(file, other) && !streq(file->diff, other->diff);
}

void
alternatives_resolve(GPtrArray *posting)
{
	confirm_labels(posting);
	for (guint i = posting->len; i-- > 0;)
	{
		InputFile *file = posting->pdata[i];

		for (guint j = 0; j < posting->len && file->kind == INPUT_FILE_PATCH;
			 j++)
			file->is_discussion |= is_variant_of(file, posting->pdata[j]);

		/*
		 * Back-branch versions are often named nocfbot or .txt, and are kept.
		 */
		if (file->label.branches)
			continue;
		file->is_discussion |= file->is_txt;
		if (file->nocfbot)
			g_ptr_array_remove_index(posting, i);
	}
}
