/*
 * bottleneck.c
 *	  Tests of the shares of sessions' time, and of the sentence made of them.
 */
#include "analysis/bottleneck.h"

#include "collect/wait_tally.h"
#include "common/json.h"

/* The JSON may use ' for ". */
static json_t *
parse(const char *text)
{
	g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');

	return json_loads(json, 0, NULL);
}

static void
assert_share(const json_t *shares, const char *state, double expected)
{
	g_assert_cmpfloat_with_epsilon(
		json_number_value(json_object_get(shares, state)), expected, 1e-9);
}

static json_t *
shares_of(const char *states, double accounted, double on_cpu, double awaiting)
{
	g_autoptr(json_t) seconds = parse(states);

	return wait_tally_shares(
		&(WaitTally){1, seconds, accounted, on_cpu, awaiting});
}

static void
test_split(void)
{
	const char *busy = "{'no wait event': 2, 'Client:ClientRead': 8}";
	g_autoptr(json_t) queueing = shares_of(busy, 10, 2, 7);
	g_autoptr(json_t) unknown = shares_of(busy, 1, 0.2, 0.7);
	g_autoptr(json_t) sleeping =
		shares_of("{'no wait event': 2, 'LWLock:ProcArray': 8}", 10, 0.5, 0);

	assert_share(queueing, ON_CPU, 0.2);
	assert_share(queueing, AWAITING_CPU, 0.7);
	assert_share(queueing, "Client:ClientRead", 0.1);
	assert_share(unknown, NO_WAIT_EVENT, 0.2);
	assert_share(unknown, "Client:ClientRead", 0.8);
	assert_share(sleeping, UNREPORTED_SLEEP, 0.15);
	assert_share(sleeping, AWAITING_CPU, 0);
	assert_share(sleeping, "LWLock:ProcArray", 0.8);
}

/* Whatever the kernel says, and however it disagrees with the samples */
static void
test_shares_add_up(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int i = 0; i < 1000; i++)
	{
		g_autofree char *states = g_strdup_printf(
			"{'no wait event': %d, 'Client:ClientRead': %d, 'Lock:tuple': %d}",
			g_rand_int_range(random, 0, 4), g_rand_int_range(random, 1, 4),
			g_rand_int_range(random, 0, 4));
		double on_cpu = g_rand_double_range(random, 0, 7);
		g_autoptr(json_t) shares =
			shares_of(states, 10, on_cpu, g_rand_double_range(random, 0, 7));

		g_assert_cmpfloat_with_epsilon(
			wait_tally_session_seconds(&(WaitTally){.states = shares}), 1,
			1e-9);
	}
}

static void
test_sentences(void)
{
	static const char *const cases[][2] = {
		{"{}", "No session was seen at work"},
		{"{'on a CPU': 0.25, 'waiting for a CPU': 0.7, 'LWLock:XidGen': 0.01}",
		 "The bottleneck is the CPU, not locks: the sessions spent 95%"},
		{"{'on a CPU': 0.6, 'LWLock:XidGen': 0.4}",
		 "The bottleneck is the CPU: the sessions spent 60% of their time on a "
		 "CPU or waiting for one, and 40% waiting in LWLock:XidGen."},
		{"{'on a CPU': 0.4, 'Lock:tuple': 0.3, 'Lock:transactionid': 0.3}",
		 "The bottleneck is row locks: the sessions spent 60%"},
		{"{'Timeout:PgSleep': 0.51, 'Lock:relation': 0.49}",
		 "The bottleneck is the heavyweight lock Lock:relation:"},
		{"{'Client:ClientRead': 0.8, 'Lock:transactionid': 0.2}",
		 "The bottleneck is row locks: the sessions spent 20%"},
		{"{'Client:ClientRead': 0.9, 'on a CPU': 0.1}",
		 "The bottleneck is the clients, not locks:"},
		{"{'on a CPU': 0.4, 'IPC:ProcarrayGroupUpdate': 0.3,"
		 " 'LWLock:ProcArray': 0.3}",
		 "The bottleneck is ProcArrayLock:"},
		{"{'IO:WALSync': 0.9, 'on a CPU': 0.1}",
		 "The bottleneck is the WAL, not locks:"},
		{"{'Timeout:SpinDelay': 1}",
		 "The bottleneck is the wait event Timeout:SpinDelay:"},
		{"{'IPC:ExecuteGather': 1}",
		 "The bottleneck is the wait event IPC:ExecuteGather:"},
		{"{'Client:ClientRead': 0.9, 'no wait event': 0.1}",
		 "Locks are not the bottleneck:"},
		{"{'no wait event': 1}", "The bottleneck is probably the CPU"},
		{"{'on a CPU': 0.25, 'IO:DataFileRead': 0.25, 'IO:WalSync': 0.25,"
		 " 'Lock:extend': 0.25}",
		 "No one bottleneck stands out:"},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
	{
		g_autoptr(json_t) sampled =
			json_pack("{s:o}", "shares", parse(cases[i][0]));
		g_autoptr(json_t) bottleneck = bottleneck_of(sampled, NULL);
		g_autofree char *start =
			g_strndup(json_text_at(bottleneck, "text"), strlen(cases[i][1]));

		g_assert_cmpstr(start, ==, cases[i][1]);
	}
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/bottleneck/split", test_split);
	g_test_add_func("/bottleneck/shares_add_up", test_shares_add_up);
	g_test_add_func("/bottleneck/sentences", test_sentences);
	return g_test_run();
}
