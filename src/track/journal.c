/*
 * journal.c
 *	  What a track's entries add up to, for the branch as it now stands.
 */
#include "track/journal.h"

#include <math.h>

#include "common/text.h"
#include "stats/intervals.h"

/* The noise is that of the latest so many commits, so an outlier ages out. */
#define NOISE_POINTS 12

typedef struct Noise
{
	const char *digest; /* an edited workload has its noise learnt anew */
	int points;
	double squares;
	int freedom;
} Noise;

static void
stretch_free(void *arg)
{
	Stretch *stretch = arg;

	g_free(stretch->states);
	g_hash_table_unref(stretch->points);
	json_decref(stretch->transactions);
	json_decref(stretch->steps);
	g_ptr_array_unref(stretch->entries);
	g_free(stretch);
}

void
journal_free(Journal *journal)
{
	g_ptr_array_unref(journal->commits);
	g_hash_table_unref(journal->positions);
	g_ptr_array_unref(journal->stretches);
	g_hash_table_unref(journal->noise);
	g_free(journal);
}

int
journal_position(const Journal *journal, const char *id)
{
	return id ? GPOINTER_TO_INT(g_hash_table_lookup(journal->positions, id)) - 1
			  : -1;
}

const char *
journal_id(const Journal *journal, int position)
{
	return commit_get(journal->commits->pdata[position], id);
}

bool
journal_changes_code(const Journal *journal, int position)
{
	return commit_get(journal->commits->pdata[position], changes_code);
}

int
journal_candidates(const Journal *journal, int before, int last)
{
	int count = 0;

	for (int position = before + 1; position <= last; position++)
		count += journal_changes_code(journal, position);
	return count;
}

int
journal_release(const Journal *journal)
{
	int newest = 0;
	const char *id;
	json_t *tag;

	json_object_foreach(journal->tags, id, tag)
		newest = MAX(newest, journal_position(journal, id));
	return newest;
}

const Stretch *
journal_last_stretch(const Journal *journal)
{
	const GPtrArray *all = journal->stretches;

	return all->len > 0 ? all->pdata[all->len - 1] : NULL;
}

int
journal_settled(const Journal *journal)
{
	return journal_last_stretch(journal)
			   ? journal_last_stretch(journal)->settled
			   : 0;
}

bool
journal_is_finished(const Journal *journal)
{
	return journal_last_stretch(journal) &&
		   journal_last_stretch(journal)->examined ==
			   (int) journal->commits->len - 1;
}

double
journal_noise(const Journal *journal, const char *workload)
{
	const Noise *noise = g_hash_table_lookup(journal->noise, workload);

	return noise && noise->points > 0 ? sqrt(noise->squares / noise->freedom)
									  : NAN;
}

CommitState *
stretch_state(const Stretch *stretch, int position)
{
	g_assert(position >= stretch->first && position <= stretch->last);
	return &stretch->states[position - stretch->first];
}

json_t *
stretch_workloads(const Stretch *stretch)
{
	return json_object_get(entry_get(stretch->entry, environment), "workloads");
}

const GArray *
stretch_points(const Stretch *stretch, const char *workload)
{
	static const GArray none;
	const GArray *points = g_hash_table_lookup(stretch->points, workload);

	return points ? points : &none;
}

const Point *
stretch_point(const Stretch *stretch, const char *workload, int position)
{
	const GArray *points = stretch_points(stretch, workload);

	for (guint i = points->len; i-- > 0;)
	{
		const Point *point = &g_array_index(points, Point, i);

		if (point->position <= position)
			return point->position == position ? point : NULL;
	}
	return NULL;
}

const json_t *
stretch_find(const Stretch *stretch, const char *label, const char *before,
			 const char *commit)
{
	for (guint i = stretch->entries->len; i-- > 0;)
	{
		const json_t *entry = stretch->entries->pdata[i];

		if (entry_is(entry, label) && streq(entry_get(entry, commit), commit) &&
			(!before || streq(entry_get(entry, before), before)))
			return entry;
	}
	return NULL;
}

double
point_mean(const Point *point)
{
	return stats_mean(point->counts, point->repeats);
}

/* The ids become the names of files. */
static void
read_commits(Journal *journal, const json_t *entries)
{
	GPtrArray *commits = journal->commits;
	g_autoptr(GHashTable) ever = g_hash_table_new(g_str_hash, g_str_equal);
	json_t *entry;
	json_t *commit;
	size_t i;
	size_t j;

	json_array_foreach(entries, i, entry)
	{
		if (!entry_is(entry, ENTRY_COMMITS))
			continue;
		g_ptr_array_set_size(
			commits, (int) fmin(fmax(entry_get(entry, kept), 0), commits->len));
		json_array_foreach(entry_get(entry, added), j, commit)
		{
			if (!text_matches("^[0-9a-f]{40,64}\\z", commit_get(commit, id)))
				continue;
			g_ptr_array_add(commits, commit);
			g_hash_table_add(ever, (char *) commit_get(commit, id));
		}
		journal->tags = entry_get(entry, tags);
	}
	for (int position = 0; position < (int) commits->len; position++)
		g_hash_table_insert(journal->positions,
							(char *) journal_id(journal, position),
							GINT_TO_POINTER(position + 1));
	journal->dropped =
		(int) (g_hash_table_size(ever) - g_hash_table_size(journal->positions));
}

static Point *
point_at(Stretch *stretch, const char *workload, int position,
		 const json_t *entry)
{
	GArray *points = g_hash_table_lookup(stretch->points, workload);
	guint after;

	if (!points)
		g_hash_table_insert(stretch->points, (char *) workload,
							points = g_array_new(FALSE, FALSE, sizeof(Point)));
	after = points->len;
	while (after > 0 &&
		   g_array_index(points, Point, after - 1).position > position)
		after--;
	if (after == 0 ||
		g_array_index(points, Point, after - 1).position != position)
		g_array_insert_vals(points, after++,
							&(Point){.position = position, .entry = entry}, 1);
	return &g_array_index(points, Point, after - 1);
}

static void
read_count(Stretch *stretch, const json_t *entry, int position)
{
	CommitState *state = stretch_state(stretch, position);
	bool is_visit = streq(entry_get(entry, purpose), PURPOSE_VISIT);
	const char *name;
	json_t *value;

	json_object_foreach(entry_get(entry, counts), name, value)
	{
		Point *point = json_number_value(value) > 0
						   ? point_at(stretch, name, position, entry)
						   : NULL;

		if (point && point->repeats < MOST_REPEATS &&
			entry_get(entry, repeat) == point->repeats + 1)
			point->counts[point->repeats++] = json_number_value(value);
		else if (point && point->repeats == 0)
			point->failure = "its first count is missing";
	}
	json_object_foreach(entry_get(entry, failures), name, value)
	{
		if (json_is_string(value))
			point_at(stretch, name, position, entry)->failure =
				json_string_value(value);
	}
	state->is_built |=
		is_visit || json_object_size(entry_get(entry, counts)) > 0;
	state->is_visited |=
		is_visit || streq(entry_get(entry, purpose), PURPOSE_REVERT);
	if (is_visit)
		stretch->visited = MAX(stretch->visited, position);
	if (is_visit && !(entry_get(entry, skipped) > 0))
		stretch->whole = MAX(stretch->whole, position);
}

static bool
holds(const Journal *journal, const Stretch *stretch, const char *id)
{
	int position = journal_position(journal, id);

	return position >= stretch->first && position <= stretch->last;
}

static void
read_entry(const Journal *journal, Stretch *stretch, json_t *entry)
{
	const char *commit = entry_get(entry, commit);
	int position = journal_position(journal, commit);
	const char *name;
	json_t *step;

	/* Later counts used these, even if this commit is gone. */
	json_object_update_missing(stretch->transactions,
							   entry_get(entry, transactions));
	if (!holds(journal, stretch, commit) ||
		(entry_get(entry, before) &&
		 !holds(journal, stretch, entry_get(entry, before))))
		return;
	g_ptr_array_add(stretch->entries, entry);
	if (entry_is(entry, ENTRY_COUNT))
		read_count(stretch, entry, position);
	else if (entry_is(entry, ENTRY_BROKEN))
		stretch_state(stretch, position)->broken = entry_get(entry, error);
	else if (entry_is(entry, ENTRY_SETTLED))
	{
		stretch->settled = position;
		stretch->examined = journal_position(journal, entry_get(entry, tip));
	}
	json_object_foreach(entry_get(entry, steps), name, step)
		json_object_set(json_object_at(stretch->steps, name), commit, step);
}

static Stretch *
read_stretch(const Journal *journal, const json_t *entries, size_t number,
			 int first, int last)
{
	Stretch *stretch = g_new(Stretch, 1);
	json_t *entry;

	*stretch = (Stretch){
		.entry = json_array_get(entries, number),
		.number = number,
		.first = first,
		.last = last,
		.visited = -1,
		.whole = -1,
		.settled = first,
		.examined = -1,
		.states = g_new0(CommitState, last - first + 1),
		.points = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
										(GDestroyNotify) g_array_unref),
		.transactions = json_object(),
		.steps = json_object(),
		.entries = g_ptr_array_new()};
	while ((entry = json_array_get(entries, ++number)) &&
		   !entry_is(entry, ENTRY_STRETCH))
		read_entry(journal, stretch, entry);
	return stretch;
}

/* A stretch takes the place of earlier ones, from its base on. */
static void
read_stretches(Journal *journal, const json_t *entries)
{
	int last = (int) journal->commits->len - 1;
	bool is_latest = true;

	for (size_t i = json_array_size(entries); i-- > 0;)
	{
		const json_t *entry = json_array_get(entries, i);
		int first = journal_position(journal, entry_get(entry, commit));

		if (!entry_is(entry, ENTRY_STRETCH))
			continue;
		if (first >= 0 && (first < last || journal->stretches->len == 0))
		{
			g_ptr_array_insert(journal->stretches, 0,
							   read_stretch(journal, entries, i, first, last));
			if (is_latest)
				journal->current = journal->stretches->pdata[0];
			last = first;
		}
		is_latest = false;
	}
}

static void
add_noise(Noise *noise, const GArray *points)
{
	for (guint i = points->len; noise->points < NOISE_POINTS && i-- > 0;)
	{
		const Point *point = &g_array_index(points, Point, i);

		if (point->repeats < 2)
			continue;
		for (int j = 0; j < point->repeats; j++)
			noise->squares += pow(log(point->counts[j] / point_mean(point)), 2);
		noise->freedom += point->repeats - 1;
		noise->points++;
	}
}

static void
learn_noise(Journal *journal, const Stretch *stretch)
{
	const char *name;
	json_t *workload;

	json_object_foreach(stretch_workloads(stretch), name, workload)
	{
		Noise *noise = g_hash_table_lookup(journal->noise, name);

		if (!noise)
		{
			noise = g_new0(Noise, 1);
			noise->digest = json_text_at(workload, "digest");
			g_hash_table_insert(journal->noise, (char *) name, noise);
		}
		if (g_strcmp0(noise->digest, json_text_at(workload, "digest")) == 0)
			add_noise(noise, stretch_points(stretch, name));
	}
}

Journal *
journal_read(const json_t *entries)
{
	Journal *journal = g_new0(Journal, 1);

	journal->commits = g_ptr_array_new();
	journal->positions = g_hash_table_new(g_str_hash, g_str_equal);
	journal->stretches = g_ptr_array_new_with_free_func(stretch_free);
	journal->noise =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	read_commits(journal, entries);
	read_stretches(journal, entries);
	for (guint i = journal->stretches->len; i-- > 0;)
		learn_noise(journal, journal->stretches->pdata[i]);
	return journal;
}
