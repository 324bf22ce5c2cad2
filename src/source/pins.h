/*
 * pins.h
 *	  The PostgreSQL releases that we build on, from config/upstream.ini.
 */
#ifndef SOURCE_PINS_H
#define SOURCE_PINS_H

#include "common/base.h"

typedef struct Pin
{
	char *major;
	char *version;
	char *sha256;
	char *url;
	char *debian_keyring;
	char **debian_suites;
} Pin;

/* "major" may be NULL for the default one. */
extern Pin *pin_load(const char *major, GError **error);
extern void pin_free(Pin *pin);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pin, pin_free)

#endif /* SOURCE_PINS_H */
