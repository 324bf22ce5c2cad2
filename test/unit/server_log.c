/*
 * server_log.c
 *	  Tests of what is read from a server's log.
 */
#include "collect/server_log.h"

#include "collect/os_stats.h"
#include "common/command.h"
#include "common/files.h"
#include "common/json.h"
#include "common/sandbox.h"

#define AT(second, pid) "1970-01-01 00:00:" second ".000 UTC [" pid "] LOG:  "
#define USED(user, elapsed)                                                    \
	"\tsystem usage: CPU: user: " user " s, system: 0.25 s, elapsed: " elapsed \
	" s\n"

static const char *const entries[] = {
	AT("01", "5") "checkpoint starting: time\n",
	AT("02", "5") "checkpoint complete: wrote 1 buffers\n",
	AT("09", "5") "checkpoint starting: wal\n",
	AT("11", "7") "automatic vacuum of table \"t\"\n" USED("1.00", "3.00"),
	AT("12", "5") "checkpoint complete: wrote 1 buffers\n",
	AT("13", "7") "automatic analyze of table \"t\"\n" USED("0.50", "1.00"),
	AT("15", "8") "automatic vacuum of table \"u\"\n" USED("0.75", "2.00"),
	AT("16", "5") "checkpoint starting: wal\n",
	NULL};

static void
test_log(void)
{
	g_autofree char *dir = g_dir_make_tmp("pgdyno-test-XXXXXX", NULL);
	g_autofree char *path = path_join(dir, "log");
	g_autofree char *text = g_strjoinv("", (char **) entries);
	g_autoptr(json_t) events = NULL;

	g_assert_true(file_overwrite(path, text, NULL));
	events = server_log_events_since(path, (gint64) 10 * G_USEC_PER_SEC);

	/* What was under way at the origin is listed, and is not counted. */
	g_assert_cmpuint(json_array_size(events), ==, 4);
	g_assert_cmpfloat(json_number_at(json_array_get(events, 0), "end"), ==, 2);
	g_assert_cmpint(server_log_count_events(events, "checkpoint", "start"), ==,
					1);
	g_assert_cmpint(server_log_count_events(events, "checkpoint", "end"), ==,
					0);
	g_assert_cmpint(server_log_count_events(events, "vacuum", "end"), ==, 1);

	g_assert_cmpfloat(server_log_past_workers(path, ARGV("5", "8")), ==, 2);
	tree_remove(dir, NULL);
}

/* A shell stands for the postmaster.  Its one child takes itself to be 3. */
static void
test_sandboxed_worker(void)
{
	g_autofree char *dir = NULL;
	g_autofree char *log = NULL;
	g_autoptr(Account) account = NULL;
	pid_t sandbox;

	if (sandbox_problem())
	{
		g_test_skip(sandbox_problem());
		return;
	}
	dir = g_dir_make_tmp("pgdyno-test-XXXXXX", NULL);
	log = path_join(dir, "log");
	account = sandbox_account(NULL, NULL, NULL);
	g_assert_true(file_overwrite(
		log,
		AT("11", "3") "automatic vacuum of table \"t\"\n" USED("8.00", "9.00")
			AT("12", "9") "automatic vacuum of table \"t\"\n" USED("1.75",
																   "3.00"),
		NULL));
	sandbox = command_start(&(Command){.argv = ARGV("sh", "-c", "sleep 600; :"),
									   .dir = "/",
									   .log = log,
									   .account = account},
							NULL);
	for (int tries = 0; !sandbox_child(sandbox_program(sandbox), 3); tries++)
	{
		g_assert_cmpint(tries, <, 30000);
		g_usleep(10000);
	}
	g_assert_cmpfloat(os_stats_now(sandbox_program(sandbox), log).background,
					  ==, 2);
	command_end(sandbox, 0);
	tree_remove(dir, NULL);
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/events/log", test_log);
	g_test_add_func("/events/sandboxed_worker", test_sandboxed_worker);
	return g_test_run();
}
