/*
 * series.c
 *	  Sorting the pieces of the input into the versions of a series.
 *
 * What was sent together is one series, unless two of its patches claim the
 * same place.  So "v2-0001 v3-0002" is a series whose second patch was revised,
 * and "v2-0001 v3-0001" is two versions.
 */
#include "patch/series.h"

#include "common/text.h"

static void
series_free(void *arg)
{
	Series *series = arg;

	g_ptr_array_unref(series->patches);
	g_ptr_array_unref(series->scripts);
	g_free(series);
}

/* Notes the version that has a place.  True if another had it. */
static bool
claim(GHashTable *places, char *place, int version)
{
	void *other;
	bool clash = g_hash_table_lookup_extended(places, place, NULL, &other) &&
				 GPOINTER_TO_INT(other) != version;

	g_hash_table_insert(places, place, GINT_TO_POINTER(version));
	return clash;
}

static bool
has_versions(const GPtrArray *bundle)
{
	g_autoptr(GHashTable) places =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (guint i = 0; i < bundle->len; i++)
	{
		const Piece *piece = bundle->pdata[i];

		if (piece->kind != PIECE_SCRIPT &&
			claim(places,
				  piece->number > 0 || piece->kind == PIECE_COVER
					  ? g_strdup_printf("/%d", piece->number)
					  : g_strdup(piece->stem),
				  piece->version))
			return true;
	}
	return false;
}

static const Piece *
patch_numbered(const Series *series, int number)
{
	for (guint i = 0; i < series->patches->len; i++)
		if (((const Piece *) series->patches->pdata[i])->number == number)
			return series->patches->pdata[i];
	return NULL;
}

static bool
is_given_twice(const Series *series, const Piece *piece)
{
	for (guint i = 0; i < series->patches->len; i++)
	{
		const Piece *other = series->patches->pdata[i];

		if (other->date == piece->date && other->number == piece->number &&
			streq(other->diff, piece->diff))
			return true;
	}
	return false;
}

/* Mails of the same version and number, at another time, are a new try. */
static bool
is_sent_again(const Series *series, const Piece *piece)
{
	const Piece *other = patch_numbered(series, piece->number);

	return piece->mailed && piece->bundle == 0 && piece->number > 0 && other &&
		   !is_given_twice(series, piece);
}

static void
add_piece(Series *series, Piece *piece)
{
	series->date = MAX(series->date, piece->date);
	if (!series->author)
		series->author = piece->author;
	if (piece->base_commit && !series->base_commit)
		series->base_commit = piece->base_commit;
	if (piece->kind == PIECE_DAMAGED && !series->damaged)
		series->damaged = piece;
	if (piece->kind == PIECE_PATCH && !is_given_twice(series, piece))
		g_ptr_array_add(series->patches, piece);
}

/* The sort is stable, so those with no number follow as they were given. */
static int
compare_patches(const void *a, const void *b)
{
	unsigned first = (*(Piece *const *) a)->number - 1U;
	unsigned second = (*(Piece *const *) b)->number - 1U;

	return (first > second) - (first < second);
}

static void
finish(Series *series, const GPtrArray *bundle)
{
	int last = 0;

	g_ptr_array_sort(series->patches, compare_patches);
	for (guint i = 0; i < series->patches->len; i++)
	{
		const Piece *patch = series->patches->pdata[i];

		last = MAX(last, MAX(patch->number, patch->total));
		if (patch->version != series->version)
			series->version = 0;
	}
	for (int number = last; number > 0; number--)
		if (!patch_numbered(series, number))
			series->missing = number;
	for (guint i = 0; i < bundle->len; i++)
		if (((const Piece *) bundle->pdata[i])->kind == PIECE_SCRIPT)
			g_ptr_array_add(series->scripts, bundle->pdata[i]);
}

static void
sort_out_bundle(const GPtrArray *bundle, GPtrArray *all)
{
	g_autoptr(GPtrArray) found = g_ptr_array_new();
	bool by_version = has_versions(bundle);

	for (guint i = 0; i < bundle->len; i++)
	{
		Piece *piece = bundle->pdata[i];
		Series *series = NULL;

		if (piece->kind == PIECE_SCRIPT)
			continue;
		for (guint j = 0; j < found->len; j++)
		{
			Series *other = found->pdata[j];

			if (other->aside == piece->aside &&
				(!by_version || other->version == piece->version))
				series = other;
		}
		if (!series || is_sent_again(series, piece))
		{
			series = g_new(Series, 1);
			*series = (Series){.version = piece->version,
							   .aside = piece->aside,
							   .patches = g_ptr_array_new(),
							   .scripts = g_ptr_array_new()};
			g_ptr_array_add(found, series);
		}
		add_piece(series, piece);
	}

	for (guint i = 0; i < found->len; i++)
	{
		Series *series = found->pdata[i];

		finish(series, bundle);
		if (series->patches->len > 0 || series->damaged)
			g_ptr_array_add(all, series);
		else
			series_free(series);
	}
}

static int
compare_ages(const void *a, const void *b)
{
	const Series *first = *(Series *const *) a;
	const Series *second = *(Series *const *) b;

	if (first->date != second->date)
		return first->date < second->date ? -1 : 1;
	return first->version - second->version;
}

/* Once an author numbers versions, another's unnumbered patch is a comment. */
static void
mark_comments(const GPtrArray *all)
{
	const Series *numbered = NULL;

	for (guint i = 0; i < all->len; i++)
	{
		Series *series = all->pdata[i];

		if (series->version > 0)
			numbered = series;
		else if (numbered && !streq(numbered->author, series->author) &&
				 !patch_numbered(series, 1))
			series->aside = true;
	}
}

GPtrArray *
series_sort_out(const GPtrArray *pieces)
{
	g_autoptr(GPtrArray) bundles =
		g_ptr_array_new_with_free_func((GDestroyNotify) g_ptr_array_unref);
	GPtrArray *all = g_ptr_array_new_with_free_func(series_free);

	for (guint i = 0; i < pieces->len; i++)
	{
		Piece *piece = pieces->pdata[i];

		while (bundles->len <= (guint) piece->bundle)
			g_ptr_array_add(bundles, g_ptr_array_new());
		g_ptr_array_add(bundles->pdata[piece->bundle], piece);
	}
	for (guint i = 0; i < bundles->len; i++)
		sort_out_bundle(bundles->pdata[i], all);
	g_ptr_array_sort(all, compare_ages);
	mark_comments(all);
	return all;
}

char *
series_describe(const Series *series)
{
	GString *text = g_string_new(NULL);
	g_autoptr(GDateTime) date =
		series->date ? g_date_time_new_from_unix_utc(series->date) : NULL;
	g_autofree char *day = date ? g_date_time_format(date, "%F %R UTC") : NULL;

	if (series->version > 0)
		g_string_printf(text, "v%d, ", series->version);
	g_string_append_printf(text, "%u patch%s", series->patches->len,
						   series->patches->len == 1 ? "" : "es");
	if (series->author)
		g_string_append_printf(text, ", from %s", series->author);
	if (day)
		g_string_append_printf(text, ", sent %s", day);
	if (series->damaged)
		g_string_append_printf(text, " (%s cannot be read)",
							   series->damaged->name);
	else if (series->missing)
		g_string_append_printf(text, " (incomplete: patch %d is missing)",
							   series->missing);
	else if (series->aside)
		g_string_append(text, " (a diff in the discussion)");
	return g_string_free(text, FALSE);
}

/* Of those with this version, or of all if it is 0: the best, then newest */
static int
best_of(const GPtrArray *all, int version)
{
	int best = -1;
	int best_rank = 0;

	for (guint i = 0; i < all->len; i++)
	{
		const Series *series = all->pdata[i];
		int rank = series->damaged	 ? 1
				   : series->missing ? 2
				   : series->aside	 ? 3
									 : 4;

		if ((version == 0 || series->version == version) && rank >= best_rank)
		{
			best = (int) i;
			best_rank = rank;
		}
	}
	return best;
}

static int
find_pick(const GPtrArray *all, const char *pick, GError **error)
{
	bool is_version = g_ascii_tolower(*pick) == 'v';
	guint64 number;
	int index = -1;

	if (g_ascii_string_to_unsigned(pick + is_version, 10, 1, INT_MAX, &number,
								   NULL))
		index = is_version			 ? best_of(all, (int) number)
				: number <= all->len ? (int) number - 1
									 : -1;
	if (index < 0)
		refuse(error,
			   "the input has no version \"%s\"" HINT
			   "--list shows what it has",
			   pick);
	return index;
}

static int
find_newest(const GPtrArray *all, GError **error)
{
	int index = best_of(all, 0);
	const Series *oldest = all->pdata[0];
	const Series *newest = all->pdata[all->len - 1];
	const Series *best = all->pdata[index];

	if (newest->date > 0 && oldest->date == 0 && oldest->patches->len > 0 &&
		!((const Piece *) oldest->patches->pdata[0])->mailed)
		refuse(error,
			   "the input has both mails and loose patches, and nothing says "
			   "which are newer" HINT
			   "give one or the other, or choose with --list and --pick");
	else if (all->len > 1 && best->missing)
		refuse(error, "no version in the input is complete" HINT
					  "choose one with --list and --pick");
	else
		return index;
	return -1;
}

int
series_choose(const GPtrArray *all, const char *pick, GError **error)
{
	const Piece *damaged;
	int index;

	if (all->len == 0)
	{
		refuse(error,
			   "the input holds no patch" DETAIL
			   "cover letters, quoted diffs and files named nocfbot* are "
			   "passed over" HINT "give unified or context diffs, or mails or "
			   "archives that hold them");
		return -1;
	}
	if ((index = pick ? find_pick(all, pick, error) : find_newest(all, error)) <
		0)
		return -1;
	if (!(damaged = ((const Series *) all->pdata[index])->damaged))
		return index;
	refuse(error,
		   "could not read \"%s\": %s" HINT "save it again, or leave it out",
		   damaged->name, damaged->damage);
	return -1;
}
