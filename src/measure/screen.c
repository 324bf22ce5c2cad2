/*
 * screen.c
 *	  Counting many workloads once each, to find those that are worth timing.
 *
 * Every CPU counts, each in a subprocess that takes a batch of workloads with
 * the same data.  A count goes into the cache as soon as it is made, and is
 * read from there.  So a screen that was interrupted loses almost nothing, and
 * a base is counted only once.
 */
#include "measure/screen.h"

#include <sys/mman.h>

#include "common/command.h"
#include "common/console.h"
#include "common/interrupt.h"
#include "common/subprocess.h"
#include "common/text.h"
#include "measure/count.h"
#include "measure/count_cache.h"
#include "measure/counter.h"

/* A batch loads its data anew.  With larger ones, CPUs are idle at the end. */
#define LARGEST_BATCH 12

/* For one transaction; natively, that is a few seconds. */
#define SCREEN_TIMEOUT 120.0

typedef struct Screen
{
	Workspace *workspace;
	GArray *all;	/* of Screened */
	int wanted;		/* counts, in this pass */
	int *done;		/* in memory that the subprocesses share */
	double started; /* this pass */
} Screen;

/* One count that is not in the cache */
typedef struct Task
{
	Screened *screened;
	const CountedSide *side;
} Task;

typedef struct Batch
{
	const Screen *screen;
	char *data_key;
	int count;
	Task tasks[LARGEST_BATCH];
} Batch;

static void
screened_clear(void *arg)
{
	Screened *screened = arg;

	counted_sides_clear(&screened->sides);
	g_free(screened->error);
}

static void
screen_clear(Screen *screen)
{
	g_array_unref(screen->all);
	g_clear_pointer(&screen->workspace, workspace_free);
	if (screen->done != MAP_FAILED)
		munmap(screen->done, sizeof(int));
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Screen, screen_clear)

static void
batch_free(void *arg)
{
	Batch *batch = arg;

	g_free(batch->data_key);
	g_free(batch);
}

bool
screen_check(GError **error)
{
	return command_require("valgrind", "valgrind", error);
}

/* Returns the error of a workload that fails, or else null. */
static json_t *
count_task(const Workspace *workspace, const Task *task, GError **error)
{
	const CountedSide *side = task->side;
	g_autofree char *key = count_cache_key(&side->cell, &side->method);
	g_autoptr(GError) problem = NULL;
	g_autoptr(json_t) count =
		count_side(workspace, &side->cell, &side->method, &problem);
	g_autofree char *text = NULL;

	if (count)
		return count_cache_put(key, count, error) ? json_null() : NULL;
	home_check_space(&problem);
	if (!interrupt_check(error))
		return NULL;
	if (!error_is_full_disk(problem))
		return json_sprintf("%s", text = error_text(problem));
	g_propagate_error(error, g_steal_pointer(&problem));
	return NULL;
}

static json_t *
count_batch(void *arg, GError **error)
{
	const Batch *batch = arg;
	g_autofree char *dir = g_strdup_printf(
		"%s/%d", batch->screen->workspace->scratch->dir, (int) getpid());
	Scratch scratch = {dir, -1};
	g_autoptr(Datasets) datasets = datasets_new(&scratch);
	g_autoptr(json_t) errors = json_array();
	bool success = dir_make(dir, error);

	console_mute();
	for (int i = 0; success && i < batch->count; i++)
	{
		success = json_array_append_new(
					  errors, count_task(&(Workspace){.lock = -1,
													  .scratch = &scratch,
													  .datasets = datasets},
										 &batch->tasks[i], error)) == 0;
		g_atomic_int_inc(batch->screen->done);
	}
	tree_remove(dir, NULL);
	return success ? g_steal_pointer(&errors) : NULL;
}

static void
add_task(Screen *screen, GPtrArray *batches, Task task, int largest)
{
	const Cell *cell = &task.side->cell;
	g_autofree char *data_key = dataset_key(cell, &cell->sides[0]);
	Batch *batch = NULL;

	for (guint i = 0; !batch && i < batches->len; i++)
	{
		Batch *other = batches->pdata[i];

		if (other->count < largest && streq(other->data_key, data_key))
			batch = other;
	}
	if (!batch)
	{
		g_ptr_array_add(batches, batch = g_new0(Batch, 1));
		batch->screen = screen;
		batch->data_key = g_steal_pointer(&data_key);
	}
	batch->tasks[batch->count++] = task;
}

static int
compare_sizes(const void *a, const void *b)
{
	return (*(Batch *const *) b)->count - (*(Batch *const *) a)->count;
}

/* The largest come first, so that the CPUs finish together. */
static GPtrArray *
plan_batches(Screen *screen)
{
	GPtrArray *batches = g_ptr_array_new_with_free_func(batch_free);
	g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(Task));

	for (guint i = 0; i < screen->all->len; i++)
	{
		Screened *screened = &g_array_index(screen->all, Screened, i);

		for (int number = 0; !screened->error && number < screened->sides.count;
			 number++)
		{
			const CountedSide *side = &screened->sides.each[number];
			g_autofree char *key = count_cache_key(&side->cell, &side->method);

			if (!count_cache_has(key))
				g_array_append_vals(tasks, &(Task){screened, side}, 1);
		}
	}
	screen->wanted = (int) tasks->len;
	for (guint i = 0; i < tasks->len; i++)
		add_task(screen, batches, g_array_index(tasks, Task, i),
				 CLAMP(screen->wanted / cpu_count(), 1, LARGEST_BATCH));
	g_ptr_array_sort(batches, compare_sizes);
	return batches;
}

static void
show_progress(void *arg)
{
	const Screen *screen = arg;
	int done = g_atomic_int_get(screen->done);
	g_autofree char *left = NULL;

	if (done < LARGEST_BATCH)
		console_progress("counting: %d of %d", done, screen->wanted);
	else
		console_progress(
			"counting: %d of %d; about %s to go", done, screen->wanted,
			left = text_duration((clock_seconds() - screen->started) *
								 (screen->wanted - done) / done));
}

/* If both sides fail, the fault is not B's. */
static void
note_failures(const Batch *batch, const json_t *errors)
{
	for (int i = 0; i < batch->count; i++)
	{
		const Task *task = &batch->tasks[i];
		const char *text = json_string_value(json_array_get(errors, i));

		if (!text || (task->screened->error && task->side->number > 0))
			continue;
		g_free(task->screened->error);
		task->screened->error = g_strdup(text);
		task->screened->failed_side = task->side->number;
	}
}

static bool
count_missing(Screen *screen, GError **error)
{
	g_autoptr(GPtrArray) batches = plan_batches(screen);
	g_autofree Subprocess *subprocesses = g_new0(Subprocess, batches->len);
	bool success;

	if (batches->len == 0)
		return true;
	if (!screen->workspace && !(screen->workspace = workspace_new(error)))
		return false;
	for (guint i = 0; i < batches->len; i++)
		subprocesses[i] =
			(Subprocess){.function = count_batch, .arg = batches->pdata[i]};
	*screen->done = 0;
	screen->started = clock_seconds();
	success = subprocess_run_pool(subprocesses, (int) batches->len, cpu_count(),
								  show_progress, screen, error);
	for (guint i = 0; i < batches->len; i++)
		note_failures(batches->pdata[i], subprocesses[i].answer);
	console_progress_done();
	return subprocess_finish_all(subprocesses, (int) batches->len, success,
								 error);
}

static bool
load_counts(Screened *screened, GError **error)
{
	for (int i = 0; !screened->error && i < screened->sides.count; i++)
	{
		CountedSide *side = &screened->sides.each[i];
		g_autofree char *key = count_cache_key(&side->cell, &side->method);

		if (!(side->count = count_cache_get(key)))
			return fail(error, "the count of %s is no longer in the cache",
						screened->cell->label) ||
				   error_hint(error, "run this again, and leave the builds and "
									 "the cache alone meanwhile");
	}
	return true;
}

static void
drop_counts(Screened *screened)
{
	for (int i = 0; i < screened->sides.count; i++)
		g_clear_pointer(&screened->sides.each[i].count, json_decref);
}

/* A side whose count stands must keep the key under which that is cached. */
static bool
agree_on_transactions(Screened *screened, GError **error)
{
	if (screened->error || screened->sides.count == 1 ||
		screened->sides.each[0].method.transactions > 0)
		return true;
	if (!load_counts(screened, error))
		return false;
	counted_sides_agree(&screened->sides);
	for (int i = 0; i < screened->sides.count; i++)
		if (screened->sides.each[i].count)
			screened->sides.each[i].method.transactions = 0;
	drop_counts(screened);
	return interrupt_check(error);
}

bool
screen_run(const GPtrArray *cells, ScreenVisitor visit, void *arg,
		   GError **error)
{
	return screen_repeat(cells, 1, NULL, visit, arg, error);
}

bool
screen_repeat(const GPtrArray *cells, int repeat, const json_t *transactions,
			  ScreenVisitor visit, void *arg, GError **error)
{
	Method method = {.kind = METHOD_COUNTS,
					 .counter = COUNTER_CALLGRIND,
					 .screens = true,
					 .repeat = repeat,
					 .timeout = SCREEN_TIMEOUT};
	g_auto(Screen) screen = {.all = g_array_new(FALSE, FALSE, sizeof(Screened)),
							 .done =
								 mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE,
									  MAP_SHARED | MAP_ANONYMOUS, -1, 0)};

	g_array_set_clear_func(screen.all, screened_clear);
	if (screen.done == MAP_FAILED)
		return fail_errno(error, "map", "shared memory");
	for (guint i = 0; i < cells->len; i++)
	{
		Cell alone = *(const Cell *) cells->pdata[i];

		alone.clients = 1;
		method.transactions = (int) json_integer_value(
			json_object_get(transactions, alone.label));
		if (counter_can_count(alone.workload))
			g_array_append_vals(
				screen.all,
				&(Screened){.cell = cells->pdata[i],
							.sides = counted_sides_of(NULL, &alone, &method)},
				1);
	}
	if (!count_missing(&screen, error))
		return false;
	for (guint i = 0; i < screen.all->len; i++)
		if (!agree_on_transactions(&g_array_index(screen.all, Screened, i),
								   error))
			return false;
	if (!count_missing(&screen, error))
		return false;
	for (guint i = 0; i < screen.all->len; i++)
	{
		Screened *screened = &g_array_index(screen.all, Screened, i);

		if (!load_counts(screened, error) || !interrupt_check(error))
			return false;
		visit(screened, arg);
		drop_counts(screened);
	}
	return true;
}
