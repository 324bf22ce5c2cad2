/*
 * settings.h
 *	  Server settings: an object of lower-case names and string values.
 */
#ifndef CLUSTER_SETTINGS_H
#define CLUSTER_SETTINGS_H

#include "build/build.h"
#include "cluster/sql.h"

/* The file that holds them, in the directory above the data directory */
#define SETTINGS_FILE "pgdyno.conf"

extern bool settings_put(json_t *settings, const char *name, const char *value,
						 GError **error);

/* Adds "NAME=VALUE" strings from a NULL-terminated list, which may be NULL. */
extern bool settings_parse(json_t *settings, char **assignments,
						   GError **error);

/* Adds every entry of an object of strings, which may be NULL. */
extern bool settings_merge(json_t *settings, json_t *more, GError **error);

/* The settings as lines of a configuration file. */
extern char *settings_to_conf(json_t *settings);

/*
 * Reads the settings back from a running server.  Fails if it does not know
 * one, or caps a ring.  If something else overrides one, that is an error
 * when "strict", and otherwise a warning.
 */
extern bool settings_verify(json_t *settings, const Build *build, PGconn *conn,
							bool strict, GError **error);

/* Every setting in effect, less those that name paths or the moment. */
extern json_t *settings_in_effect(PGconn *conn, GError **error);

/* Refuses a setting that the build lacks, and suggests one that it has. */
extern bool settings_refuse_unknown(const Build *build, const char *name,
									GError **error);

#endif /* CLUSTER_SETTINGS_H */
