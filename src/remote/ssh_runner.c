/*
 * ssh_runner.c
 *	  Another machine as a station.
 */
#include "remote/ssh_runner.h"

#include "common/command.h"
#include "common/console.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/scratch.h"
#include "remote/boot.h"
#include "remote/build_transfer.h"
#include "remote/serialize.h"

typedef struct Target
{
	Station station;
	const Venue *venue;
	Fd turn;
	Link *link;		 /* NULL while there is none */
	json_t *places;	 /* of the builds, as far as this link has found them */
	json_t *kernels; /* for boot_kernel() */
	json_t *booted;	 /* revisions; the first boot of each has built it too */
	char *kernel;	 /* the release that it had at first, if we boot none */
} Target;

/* A second link of ours to one host would end the first one's agent. */
static bool
take_turn(Target *target, GError **error)
{
	g_autofree char *links = home_dir("links", error);
	g_autofree char *name =
		g_uri_escape_string(target->venue->host, NULL, FALSE);
	g_autofree char *path =
		links ? g_strconcat(links, "/", name, ".lock", NULL) : NULL;

	return path &&
		   (target->turn = lock_take(
				path, "another pgdyno to finish with that host", error)) >= 0;
}

/* "what" is the agent's word for it. */
static json_t *
ask_first(Target *target, const char *what, GError **error)
{
	const Venue *venue = target->venue;

	if (!take_turn(target, error))
		return NULL;
	if (venue->boot_hook)
		return boot_probe(venue, &target->link, error) ? json_object() : NULL;
	if (!(target->link = link_open(venue->host, false, error)))
		return NULL;
	target->kernel =
		g_strdup(json_text_at(link_kernel(target->link), "kernel"));
	return link_ask(target->link, json_pack("{s:s}", "ask", what), NULL, error);
}

static json_t *
describe(Station *station, GError **error)
{
	Target *target = (Target *) station;
	json_t *machine = ask_first(target, "describe", error);

	json_put_text(machine, "host", target->venue->host);
	return machine;
}

static bool
reconnect(Target *target, GError **error)
{
	const char *kernel;

	json_object_clear(target->places);
	if (!(target->link = boot_await(target->venue, NULL, error)))
		return error_recast(error, DYNO_ERROR_LOST, DYNO_ERROR_FAILED);
	kernel = json_text_at(link_kernel(target->link), "kernel");
	return !target->kernel || streq(kernel, target->kernel) ||
		   fail(error,
				"%s has come back with the kernel %s, and began with %s" HINT
				"boot that again, or start afresh",
				target->venue->host, kernel, target->kernel);
}

static char *
find_there(Target *target, const Build *build, const char *stamp,
		   GError **error)
{
	g_autoptr(json_t) place =
		link_ask(target->link,
				 json_pack("{s:s, s:s, s:s, s:s*}", "ask", "find", "prefix",
						   build->prefix, "stamp", stamp, "release",
						   shipment_release(build)),
				 NULL, error);

	return g_strdup(json_string_value(place));
}

static char *
ship(const Build *build, void *arg, GError **error)
{
	Target *target = arg;
	g_autofree char *stamp = shipment_stamp(build->prefix);
	g_autoptr(Scratch) scratch = NULL;
	g_autofree char *path = NULL;
	char *place = find_there(target, build, stamp, error);

	if (place || *error || !(scratch = scratch_new(error)))
		return place;
	console_note("sending %s to %s", build->spec, target->venue->host);
	path = path_join(scratch->dir, "build.tar");
	if (shipment_pack(build, path, error) &&
		link_ship(target->link, stamp, path, error) &&
		!(place = find_there(target, build, stamp, error)) && !*error)
		fail(error, "%s was sent to %s, and is not there", build->spec,
			 target->venue->host);
	return place;
}

static json_t *
send_errand(Target *target, Errand *errand, GError **error)
{
	g_autoptr(json_t) reply = json_object();
	json_t *answer;

	if (!shipment_place(errand->cell, target->places, ship, target, error))
		return NULL;
	answer = link_ask(target->link,
					  json_pack("{s:s, s:i, s:o, s:o, s:I}", "ask", "errand",
								"kind", errand->kind, "cell",
								wire_from_cell(errand->cell, target->places),
								"method", wire_from_method(&errand->method),
								"seed", (json_int_t) errand->seed),
					  reply, error);
	if (json_object_get(reply, "method"))
	{
		errand->method = wire_to_method(json_object_get(reply, "method"));
		errand->culprit = (int) json_number_at(reply, "culprit");
		errand->unprofiled = g_strdup(json_text_at(reply, "unprofiled"));
	}
	return answer;
}

static json_t *
boot_and_send(Target *target, Errand *errand, GError **error)
{
	const char *revision = errand->cell->sides[0].kernel;
	double start = clock_seconds();
	double took;
	json_t *answer;
	json_t *details;

	json_object_clear(target->places);
	if (!boot_kernel(target->venue, revision, target->kernels, &target->link,
					 error))
	{
		if (error_is(*error, DYNO_ERROR_UNBUILDABLE))
			errand->culprit = 0;
		return NULL;
	}
	took = clock_seconds() - start;
	answer = send_errand(target, errand, error);
	details = json_object_get(json_object_get(answer, "sample"), "details");
	json_put_number(details,
					json_object_get(target->booted, revision) ? "boot_seconds"
															  : "build_seconds",
					took);
	json_object_set_new(target->booted, revision, json_true());
	json_copy_fields(details, link_kernel(target->link),
					 ARGV("boot_id", "kernel"));
	return answer;
}

static json_t *
perform(Station *station, Errand *errand, GError **error)
{
	Target *target = (Target *) station;
	json_t *answer = NULL;

	if (errand->kind == ERRAND_TURN && errand->cell->sides[0].kernel)
		answer = boot_and_send(target, errand, error);
	else if (target->link || reconnect(target, error))
		answer = send_errand(target, errand, error);
	if (error_is(*error, DYNO_ERROR_LOST))
		g_clear_pointer(&target->link, link_close);
	return answer;
}

static void
target_free(Station *station)
{
	Target *target = (Target *) station;

	g_clear_pointer(&target->link, link_close);
	if (target->turn >= 0)
		close(target->turn);
	json_decref(target->places);
	json_decref(target->kernels);
	json_decref(target->booted);
	g_free(target->kernel);
	g_free(target);
}

Station *
target_new(const Venue *venue)
{
	Target *target = g_new(Target, 1);

	*target = (Target){.station = {describe, perform, target_free},
					   .venue = venue,
					   .turn = -1,
					   .places = json_object(),
					   .kernels = json_object(),
					   .booted = json_object()};
	return &target->station;
}

json_t *
target_room(const Venue *venue, GError **error)
{
	g_autoptr(Station) station = target_new(venue);

	return ask_first((Target *) station, "room", error);
}
