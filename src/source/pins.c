/*
 * pins.c
 *	  The PostgreSQL releases that we build on, from config/upstream.ini.
 */
#include "source/pins.h"

#include "common/home.h"
#include "common/ini.h"
#include "common/json.h"

#define PINS_FORMAT 1

static void
refuse_major(json_t *ini, const char *major, GError **error)
{
	g_autoptr(GString) majors = g_string_new(NULL);
	const char *name;
	json_t *section;

	json_object_foreach(ini, name, section)
	{
		if (json_text_at(section, "sha256"))
			g_string_append_printf(majors, " %s", name);
	}
	refuse(error, "no release of PostgreSQL \"%s\" is pinned", major);
	error_hint(error, "the pinned major versions are:%s", majors->str);
}

Pin *
pin_load(const char *major, GError **error)
{
	g_autofree char *path = shipped_path("config/upstream.ini");
	g_autoptr(json_t) ini = ini_read(path, "upstream", PINS_FORMAT, error);
	const json_t *head = json_object_get(ini, "upstream");
	const json_t *release;
	Pin *pin;

	if (!ini)
		return NULL;
	if (!major)
		major = json_text_at(head, "default_major");
	release = json_object_get(ini, major);
	if (!json_text_at(release, "sha256") || !json_text_at(release, "version"))
	{
		refuse_major(ini, major, error);
		return NULL;
	}

	pin = g_new0(Pin, 1);
	pin->major = g_strdup(major);
	pin->version = g_strdup(json_text_at(release, "version"));
	pin->sha256 = g_strdup(json_text_at(release, "sha256"));
	pin->url =
		g_strdup_printf("%s/v%s/postgresql-%s.tar.bz2",
						json_text_at(head, "site"), pin->version, pin->version);
	pin->debian_keyring = g_strdup(json_text_at(head, "debian_keyring"));
	pin->debian_suites = ini_list(release, "debian_suites");
	return pin;
}

void
pin_free(Pin *pin)
{
	g_free(pin->major);
	g_free(pin->version);
	g_free(pin->sha256);
	g_free(pin->url);
	g_free(pin->debian_keyring);
	g_strfreev(pin->debian_suites);
	g_free(pin);
}
