/*
 * alternatives.c
 *	  Patches that were sent together, and stand in for one another.
 *
 * By itself, "fix_17.patch" may be the seventeenth try.  Beside "fix.patch" or
 * "fix_16.patch", it is the version for PostgreSQL 17.
 */
#include "patch/alternatives.h"

#include "patch/diff.h"

static bool
bears_out(const Piece *other, const Piece *piece)
{
	bool is_sure =
		other->label.branches && other->label.certainty == LABEL_SURE;

	if (other->kind != PIECE_PATCH || other->aside ||
		other->label.branches == piece->label.branches ||
		!piece_same_place(other, piece))
		return false;

	/* A folder may hold many versions of a series; one mail hardly does. */
	if (piece->label.certainty == LABEL_VERSION)
		return other->version != piece->version &&
			   piece_same_name(other, piece) &&
			   (is_sure ? (other->label.branches & BRANCH_MASTER) != 0
						: piece->bundle != 0 &&
							  (other->label.branches ||
							   !(other->nocfbot || other->is_txt)));
	return (other->version == piece->version || !other->version ||
			!piece->version) &&
		   diff_shares_file(other->diff, piece->diff);
}

static void
settle_labels(const GPtrArray *bundle)
{
	g_autoptr(GArray) proven = g_array_new(FALSE, FALSE, sizeof(Label));

	for (guint i = 0; i < bundle->len; i++)
	{
		const Piece *piece = bundle->pdata[i];

		if (piece->kind != PIECE_PATCH || !piece->label.branches)
			continue;
		for (guint j = 0; j < bundle->len; j++)
			if (piece->label.certainty == LABEL_SURE ||
				bears_out(bundle->pdata[j], piece))
			{
				g_array_append_val(proven, piece->label);
				break;
			}
	}

	/* The rest of a series has the label too, whether or not it has rivals. */
	for (guint i = 0; i < bundle->len; i++)
	{
		Piece *piece = bundle->pdata[i];
		Label *label = &piece->label;
		bool is_proven = label->certainty == LABEL_SURE;

		for (guint j = 0; j < proven->len; j++)
			is_proven |=
				g_array_index(proven, Label, j).branches == label->branches &&
				g_array_index(proven, Label, j).certainty == label->certainty;
		if (!is_proven)
			label->branches = 0;
		else if (label->certainty == LABEL_VERSION)
			piece->version = 0;
	}
}

/* The same commit under a longer name is a variant, whatever the name means. */
static bool
is_variant_of(const Piece *piece, const Piece *other)
{
	return piece->number > 0 && piece->number == other->number &&
		   piece->version == other->version && piece->date == other->date &&
		   piece->label.branches == other->label.branches &&
		   other->kind == PIECE_PATCH && !other->nocfbot && !other->is_txt &&
		   strlen(piece->name) > strlen(other->name) &&
		   piece_same_name(piece, other) && !streq(piece->diff, other->diff);
}

void
rivals_settle(GPtrArray *bundle)
{
	settle_labels(bundle);
	for (guint i = bundle->len; i-- > 0;)
	{
		Piece *piece = bundle->pdata[i];

		for (guint j = 0; j < bundle->len && piece->kind == PIECE_PATCH; j++)
			piece->aside |= is_variant_of(piece, bundle->pdata[j]);

		/* Else these are how a version for a back branch is sent. */
		if (piece->label.branches)
			continue;
		piece->aside |= piece->is_txt;
		if (piece->nocfbot)
			g_ptr_array_remove_index(bundle, i);
	}
}
