/*
 * choice.c
 *	  Choosing among the versions of a series.
 *
 * A patch with no label is for master, and is tried on any branch, unless the
 * author's labels show that it does not reach so far back.
 */
#include "patch/choice.h"

typedef enum Fit
{
	FIT_NONE,
	FIT_MAYBE, /* master's, on a stable branch */
	FIT_MEANT,
} Fit;

static const Branch master = {.is_master = true};

bool
series_is_alternative(const Series *series, const Series *other)
{
	return series->branches != other->branches &&
		   (series->posting == other->posting
				? series->posting != 0 || series->version == other->version ||
					  !series->version || !other->version
				: series->version > 0 && series->version == other->version);
}

/* The branches that its alternatives are for */
static Branches
alternative_branches(const GPtrArray *all, const Series *series)
{
	Branches branches = 0;

	for (guint i = 0; i < all->len; i++)
		if (series_is_alternative(series, all->pdata[i]))
			branches |= ((const Series *) all->pdata[i])->branches;
	return branches;
}

static Fit
fit_of(const GPtrArray *all, const Series *series, const Branch *base)
{
	Branches own = branches_of_major(base->major);
	bool is_masters = !series->branches || (series->branches & BRANCH_MASTER);
	Branches others;

	if ((series->branches & own) || (base->is_master && is_masters))
		return FIT_MEANT;
	if (base->is_master || !(is_masters || series->branches == BRANCH_BACK))
		return FIT_NONE;
	others = alternative_branches(all, series);
	if (series->branches == BRANCH_BACK)
		return others & own ? FIT_NONE : FIT_MEANT;

	/* If 17 needed a patch of its own, master's will not do for 16. */
	return own && (others & ~BRANCH_MASTER) > own ? FIT_NONE : FIT_MAYBE;
}

/* Anything for the base comes before the rest, and then what is whole. */
static int
rank_of(const GPtrArray *all, const Series *series, const Branch *base)
{
	Fit fit = fit_of(all, series, base);
	int state = series->damaged			? 0
				: series->missing		? 1
				: series->is_discussion ? 2
										: 3;

	return (fit != FIT_NONE && !series->is_discussion) * 100 + state * 10 +
		   (int) fit;
}

/* Of two that rank alike and were sent together, is "a" nearer to the base? */
static bool
is_nearer(const Series *a, const Series *b, const Branch *base)
{
	if ((a->branches ^ b->branches) & BRANCH_MASTER)
		return ((a->branches & BRANCH_MASTER) != 0) == base->is_master;
	if (!a->branches || !b->branches)
		return !a->branches;
	return a->branches & b->branches ? !(a->branches & ~b->branches)
									 : a->branches > b->branches;
}

/* Of those with this version, or of all if it is 0: the best, then newest */
static int
best_of(const GPtrArray *all, int version, const Branch *base)
{
	int best = -1;
	int best_rank = -1;

	for (guint i = 0; i < all->len; i++)
	{
		const Series *series = all->pdata[i];
		int rank = rank_of(all, series, base);

		if ((version != 0 && series->version != version) || rank < best_rank ||
			(rank == best_rank &&
			 series->posting == ((Series *) all->pdata[best])->posting &&
			 series_is_alternative(series, all->pdata[best]) &&
			 is_nearer(all->pdata[best], series, base)))
			continue;
		best = (int) i;
		best_rank = rank;
	}
	return best;
}

static char *
describe_base(const Branch *base)
{
	return base->is_master ? g_strdup("master")
		   : base->major   ? g_strdup_printf("PostgreSQL %d", base->major)
						   : g_strdup("of an unknown version");
}

char *
series_branch_warning(const GPtrArray *all, const Series *series,
					  const Branch *base)
{
	g_autofree char *name = describe_base(base);
	g_autofree char *branches = branches_describe(series->branches);

	if (fit_of(all, series, base) == FIT_MEANT)
		return NULL;
	if (series->branches)
		return g_strdup_printf(
			"The series is labeled for %s, but the base is %s.", branches,
			name);
	return alternative_branches(all, series)
			   ? g_strdup_printf("The series is not labeled for a branch, and "
								 "the base is %s.",
								 name)
			   : NULL;
}

/* If so, no wrong version can be chosen, and a warning is enough. */
static bool
are_for_one_branch(const GPtrArray *all)
{
	for (guint i = 1; i < all->len; i++)
		if (((const Series *) all->pdata[i])->branches !=
			((const Series *) all->pdata[0])->branches)
			return false;
	return true;
}

static void
refuse_base(const GPtrArray *all, const Branch *base, GError **error)
{
	g_autofree char *name = describe_base(base);
	g_autofree char *offered = NULL;
	Branches branches = 0;

	for (guint i = 0; i < all->len; i++)
	{
		const Series *series = all->pdata[i];

		if (!series->is_discussion)
			branches |= series->branches ? series->branches : BRANCH_MASTER;
	}
	offered = branches_describe(branches);
	refuse(error, "no version in the input is for the base, which is %s", name);
	error_detail(error, "it has versions for %s", offered);
	error_hint(
		error,
		"name another base with --base, or choose with --list and --pick");
}

static int
find_pick(const GPtrArray *all, const char *pick, const Branch *base,
		  GError **error)
{
	bool is_version = g_ascii_tolower(*pick) == 'v';
	guint64 number;
	int index = -1;

	if (g_ascii_string_to_unsigned(pick + is_version, 10, 1, INT_MAX, &number,
								   NULL))
		index = is_version			 ? best_of(all, (int) number, base)
				: number <= all->len ? (int) number - 1
									 : -1;
	if (index < 0)
	{
		refuse(error, "the input has no version \"%s\"", pick);
		error_hint(error, "--list shows what it has");
	}
	return index;
}

static int
find_newest(const GPtrArray *all, const Branch *base, GError **error)
{
	int index = best_of(all, 0, base ? base : &master);
	const Series *oldest = all->pdata[0];
	const Series *newest = all->pdata[all->len - 1];
	const Series *best = all->pdata[index];

	if (newest->date > 0 && oldest->date == 0 && oldest->patches->len > 0 &&
		!((const InputFile *) oldest->patches->pdata[0])->mailed)
	{
		refuse(error,
			   "the input has both mails and loose patches, and nothing says "
			   "which are newer");
		error_hint(error,
				   "give one or the other, or choose with --list and --pick");
	}
	else if (all->len > 1 && base && fit_of(all, best, base) == FIT_NONE &&
			 !are_for_one_branch(all))
		refuse_base(all, base, error);
	else if (all->len > 1 && best->missing && (base || are_for_one_branch(all)))
	{
		refuse(error, "no version in the input is complete%s",
			   are_for_one_branch(all) ? "" : " and for the base");
		error_hint(error, "choose one with --list and --pick");
	}
	else
		return index;
	return -1;
}

int
series_choose_for(const GPtrArray *all, const char *pick, const Branch *base,
				  GError **error)
{
	const InputFile *damaged;
	int index;

	if (all->len == 0)
	{
		refuse(error, "the input holds no patch");
		error_detail(error,
					 "cover letters and quoted diffs are ignored, and so are "
					 "files named nocfbot* unless they name a branch");
		error_hint(error, "give unified or context diffs, or mails or "
						  "archives that hold them");
		return -1;
	}
	if ((index = pick ? find_pick(all, pick, base ? base : &master, error)
					  : find_newest(all, base, error)) < 0)
		return -1;
	if (!(damaged = ((const Series *) all->pdata[index])->damaged))
		return index;
	refuse(error, "could not read \"%s\": %s", damaged->name, damaged->damage);
	error_hint(error, "save it again, or leave it out");
	return -1;
}

int
series_choose(const GPtrArray *all, const char *pick, GError **error)
{
	return series_choose_for(all, pick, NULL, error);
}
