/*
 * series.c
 *	  Sorting the files of the input into the versions of a series.
 *
 * What was sent together is one series, unless two of its patches claim the
 * same place.  So "v2-0001 v3-0002" is a series whose second patch was revised,
 * and "v2-0001 v3-0001" is two versions.  Patches for different branches are
 * never one series.
 */
#include "patch/series.h"

#include "common/text.h"
#include "patch/alternatives.h"
#include "patch/diff.h"

#define ADD_ON_NAME                                                            \
	"(?i)(?<![a-z])(fix-?ups?|squash|delta|on.top|atop|add-?on|review|"        \
	"nitpicks?|suggest(ed|ions?))(?![a-z])"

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
has_versions(const GPtrArray *posting)
{
	g_autoptr(GHashTable) places =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (guint i = 0; i < posting->len; i++)
	{
		const InputFile *file = posting->pdata[i];

		if (file->kind != INPUT_FILE_SCRIPT &&
			claim(places,
				  file->number > 0 || file->kind == INPUT_FILE_COVER
					  ? g_strdup_printf("%" G_GUINT64_FORMAT "//%d",
										file->label.branches, file->number)
					  : g_strdup_printf("%" G_GUINT64_FORMAT "/%s",
										file->label.branches, file->stem),
				  file->version))
			return true;
	}
	return false;
}

static const InputFile *
patch_numbered(const Series *series, int number)
{
	for (guint i = 0; i < series->patches->len; i++)
		if (((const InputFile *) series->patches->pdata[i])->number == number)
			return series->patches->pdata[i];
	return NULL;
}

static bool
is_given_twice(const Series *series, const InputFile *file)
{
	for (guint i = 0; i < series->patches->len; i++)
	{
		const InputFile *other = series->patches->pdata[i];

		if (other->date == file->date && other->number == file->number &&
			streq(other->diff, file->diff))
			return true;
	}
	return false;
}

/* A later mail with the same version and number starts a new series. */
static bool
is_sent_again(const Series *series, const InputFile *file)
{
	const InputFile *other = patch_numbered(series, file->number);

	return file->mailed && file->posting == 0 && file->number > 0 && other &&
		   !is_given_twice(series, file);
}

static void
add_file(Series *series, InputFile *file)
{
	series->date = MAX(series->date, file->date);
	if (!series->author)
		series->author = file->author;
	if (file->base_commit && !series->base_commit)
		series->base_commit = file->base_commit;
	if (file->kind == INPUT_FILE_DAMAGED && !series->damaged)
		series->damaged = file;
	if (file->kind == INPUT_FILE_PATCH && !is_given_twice(series, file))
		g_ptr_array_add(series->patches, file);
}

/* The sort is stable, so those with no number follow as they were given. */
static int
compare_patches(const void *a, const void *b)
{
	unsigned first = (*(InputFile *const *) a)->number - 1U;
	unsigned second = (*(InputFile *const *) b)->number - 1U;

	return (first > second) - (first < second);
}

static void
finish(Series *series, const GPtrArray *posting)
{
	int last = 0;

	g_ptr_array_sort(series->patches, compare_patches);
	for (guint i = 0; i < series->patches->len; i++)
	{
		const InputFile *patch = series->patches->pdata[i];

		last = MAX(last, MAX(patch->number, patch->total));
		if (patch->version != series->version)
			series->version = 0;
	}
	for (int number = last; number > 0; number--)
		if (!patch_numbered(series, number))
			series->missing = number;
	for (guint i = 0; i < posting->len; i++)
		if (((const InputFile *) posting->pdata[i])->kind == INPUT_FILE_SCRIPT)
			g_ptr_array_add(series->scripts, posting->pdata[i]);
}

/*
 * Is a patch with no label, or a wider one, part of this branch's series too?
 * It is if it fills a gap there, or if it is "common" to all the branches.
 */
static bool
is_wanted(const Series *series, const InputFile *patch, bool is_common)
{
	bool fills_gap = false;

	for (guint i = 0; i < series->patches->len; i++)
	{
		const InputFile *own = series->patches->pdata[i];

		if (input_file_same_position(own, patch) ||
			((!own->number || !patch->number) &&
			 diff_shares_file(own->diff, patch->diff)))
			return false;
		fills_gap |= patch->number > 0 && patch->number < own->number;
	}
	return fills_gap || is_common;
}

/* Where even master's patches are labelled, the others are for every branch. */
static void
share_patches(Series *from, const GPtrArray *found, bool by_version)
{
	g_autoptr(GPtrArray) recipients = g_ptr_array_new();
	bool is_common = false;
	guint taken = 0;

	for (guint i = 0; i < found->len; i++)
	{
		Series *to = found->pdata[i];

		if (to->branches && to->branches != from->branches &&
			(!from->branches || !(to->branches & ~from->branches)) &&
			to->is_discussion == from->is_discussion &&
			(!by_version || to->version == from->version))
		{
			g_ptr_array_add(recipients, to);
			is_common |= !from->branches && (to->branches & BRANCH_MASTER);
		}
	}
	for (guint i = 0; i < from->patches->len; i++)
	{
		InputFile *patch = from->patches->pdata[i];
		bool is_masters = false;

		for (guint j = 0; j < recipients->len; j++)
		{
			Series *to = recipients->pdata[j];

			if (!is_wanted(to, patch, is_common))
				continue;
			g_ptr_array_add(to->patches, patch);
			is_masters |= (to->branches & BRANCH_MASTER) != 0;
		}
		taken += is_masters;
	}
	if (is_common && taken == from->patches->len)
		g_ptr_array_set_size(from->patches, 0);
}

static void
group_posting(const GPtrArray *posting, GPtrArray *all)
{
	g_autoptr(GPtrArray) found = g_ptr_array_new();
	bool by_version = has_versions(posting);

	for (guint i = 0; i < posting->len; i++)
	{
		InputFile *file = posting->pdata[i];
		Series *series = NULL;

		if (file->kind == INPUT_FILE_SCRIPT)
			continue;
		for (guint j = 0; j < found->len; j++)
		{
			Series *other = found->pdata[j];

			if (other->is_discussion == file->is_discussion &&
				other->branches == file->label.branches &&
				(!file->mailed || streq(other->author, file->author)) &&
				(!by_version || other->version == file->version))
				series = other;
		}
		if (!series || is_sent_again(series, file))
		{
			series = g_new(Series, 1);
			*series = (Series){.version = file->version,
							   .branches = file->label.branches,
							   .posting = file->posting,
							   .mailed = file->mailed,
							   .is_discussion = file->is_discussion,
							   .patches = g_ptr_array_new(),
							   .scripts = g_ptr_array_new()};
			g_ptr_array_add(found, series);
		}
		add_file(series, file);
	}

	for (guint i = 0; i < found->len; i++)
		share_patches(found->pdata[i], found, by_version);
	for (guint i = 0; i < found->len; i++)
	{
		Series *series = found->pdata[i];

		finish(series, posting);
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

/* Does it have a patch of that series, by its name or by most of its lines? */
static bool
continues_series(const Series *series, const Series *earlier)
{
	for (guint i = 0; i < earlier->patches->len; i++)
		for (guint j = 0; j < series->patches->len; j++)
		{
			const InputFile *before = earlier->patches->pdata[i];
			const InputFile *now = series->patches->pdata[j];

			if (input_file_same_name(before, now) ||
				diff_repeats(now->diff, before->diff))
				return true;
		}
	return false;
}

static bool
is_called_add_on(const Series *series)
{
	for (guint i = 0; i < series->patches->len; i++)
		if (!text_matches(
				ADD_ON_NAME,
				((const InputFile *) series->patches->pdata[i])->name))
			return false;
	return true;
}

/*
 * Is it a new version of "current", the newest series so far?  From one of its
 * authors, anything but a fixup is.  Anyone else must continue that series,
 * under a higher version or for a back branch, or continue a numbered series
 * of their own.  "own" is what the same person sent last, or NULL.
 */
static bool
is_new_version(const Series *series, const Series *current, const Series *own,
			   bool is_by_author)
{
	bool is_higher = series->version > current->version;

	if (is_by_author)
		return is_higher || !is_called_add_on(series) ||
			   continues_series(series, current);
	if (continues_series(series, current))
		return is_higher || (series->branches & ~BRANCH_MASTER);

	/* A thread may start with a sketch or a test, by whoever found the bug. */
	return !is_called_add_on(series) &&
		   ((is_higher && current->version == 0 &&
			 !patch_numbered(current, 1)) ||
			(own && series->version > MAX(own->version, 1) &&
			 continues_series(series, own)));
}

/* Marks the patches that reviewers offer on top of a series, or instead. */
static void
mark_discussion(const GPtrArray *all)
{
	g_autoptr(GHashTable) authors = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) last_sent = g_hash_table_new(g_str_hash, g_str_equal);
	const Series *current = NULL;

	for (guint i = 0; i < all->len; i++)
	{
		Series *series = all->pdata[i];
		char *sender = (char *) (series->author ? series->author : "");

		if (!series->mailed || series->is_discussion || series->damaged)
			continue;
		series->is_discussion =
			current && !is_new_version(series, current,
									   g_hash_table_lookup(last_sent, sender),
									   g_hash_table_contains(authors, sender));
		g_hash_table_insert(last_sent, sender, series);
		if (series->is_discussion || (current && series->branches &&
									  !(series->branches & BRANCH_MASTER)))
			continue;
		g_hash_table_add(authors, sender);
		if (!current || !series->missing)
			current = series;
	}
}

GPtrArray *
series_group(const GPtrArray *input_files)
{
	g_autoptr(GPtrArray) postings =
		g_ptr_array_new_with_free_func((GDestroyNotify) g_ptr_array_unref);
	GPtrArray *all = g_ptr_array_new_with_free_func(series_free);

	for (guint i = 0; i < input_files->len; i++)
	{
		InputFile *file = input_files->pdata[i];

		while (postings->len <= (guint) file->posting)
			g_ptr_array_add(postings, g_ptr_array_new());
		g_ptr_array_add(postings->pdata[file->posting], file);
	}
	for (guint i = 0; i < postings->len; i++)
	{
		alternatives_resolve(postings->pdata[i]);
		group_posting(postings->pdata[i], all);
	}
	g_ptr_array_sort(all, compare_ages);
	mark_discussion(all);
	return all;
}

char *
series_describe(const Series *series)
{
	GString *text = g_string_new(NULL);
	g_autoptr(GDateTime) date =
		series->date ? g_date_time_new_from_unix_utc(series->date) : NULL;
	g_autofree char *day = date ? g_date_time_format(date, "%F %R UTC") : NULL;
	g_autofree char *branches = branches_describe(series->branches);

	if (series->version > 0)
		g_string_printf(text, "v%d, ", series->version);
	g_string_append_printf(text, "%u patch%s", series->patches->len,
						   series->patches->len == 1 ? "" : "es");
	if (series->branches)
		g_string_append_printf(text, " for %s", branches);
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
	else if (series->is_discussion)
		g_string_append(text, " (a diff in the discussion)");
	return g_string_free(text, FALSE);
}
