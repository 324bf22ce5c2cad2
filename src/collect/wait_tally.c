/*
 * wait_tally.c
 *	  Samples of what sessions were doing, added up into shares of their time.
 */
#include "collect/wait_tally.h"

#include "common/json.h"

/* Of the sessions' time, what the kernel must account for to speak for all */
#define ENOUGH_ACCOUNTED 0.5

/* Less than this is within the error of samples set against exact times. */
#define NOTABLE_SLEEP 0.03

void
wait_tally_add(WaitTally *to, const WaitTally *from)
{
	const char *state;
	json_t *seconds;

	json_object_foreach(from->states, state, seconds)
		json_add_number(to->states, state, json_number_value(seconds));
	to->elapsed += from->elapsed;
	to->accounted += from->accounted;
	to->on_cpu += from->on_cpu;
	to->awaiting_cpu += from->awaiting_cpu;
}

double
wait_tally_session_seconds(const WaitTally *tally)
{
	double sum = 0;
	const char *state;
	json_t *seconds;

	json_object_foreach(tally->states, state, seconds)
		sum += json_number_value(seconds);
	return sum;
}

static void
put_share(json_t *shares, const char *state, double share)
{
	if (share > 0)
		json_put_number(shares, state, share);
	else
		json_object_del(shares, state);
}

/*
 * A process that has been woken shows its wait event until it gets a CPU.  For
 * a lock that time stays in the wait, as it does in pg_dyno's counters.  But it
 * would make a server with no CPU to spare seem to be waiting for its clients.
 * So those waits are cut to the part of all waiting that was really sleep.
 */
static void
split_by_kernel(json_t *shares, double on_cpu, double awaiting_cpu)
{
	double running = json_number_value(json_object_get(shares, NO_WAIT_EVENT));
	double client =
		json_number_value(json_object_get(shares, "Client:ClientRead"));
	double asleep = MAX(1 - on_cpu - awaiting_cpu, 0);
	double woken =
		asleep < 1 - running ? client * (1 - asleep / (1 - running)) : 0;
	double rest = running + woken - on_cpu - awaiting_cpu;

	rest = rest < NOTABLE_SLEEP ? 0 : rest;
	running += woken - rest;
	json_object_del(shares, NO_WAIT_EVENT);
	put_share(shares, "Client:ClientRead", client - woken);
	put_share(shares, ON_CPU, MIN(on_cpu, running));
	put_share(shares, AWAITING_CPU, running - on_cpu);
	put_share(shares, UNREPORTED_SLEEP, rest);
}

json_t *
wait_tally_shares(const WaitTally *tally)
{
	double total = wait_tally_session_seconds(tally);
	g_autoptr(json_t) shares = json_object();
	const char *state;
	json_t *seconds;

	json_object_foreach(tally->states, state, seconds)
		put_share(shares, state, json_number_value(seconds) / total);
	if (total > 0 && tally->accounted >= ENOUGH_ACCOUNTED * total)
		split_by_kernel(shares, tally->on_cpu / tally->accounted,
						tally->awaiting_cpu / tally->accounted);
	return json_largest_fields(shares, json_object_size(shares));
}
