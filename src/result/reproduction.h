/*
 * reproduction.h
 *	  The files that repeat a result with nothing but PostgreSQL's programs.
 */
#ifndef RESULT_REPRODUCTION_H
#define RESULT_REPRODUCTION_H

#include "common/base.h"

/* Writes a stored result's files into a directory that is new or empty. */
extern bool reproduction_write(const json_t *result, const json_t *document,
							   const char *dir, GError **error);

#endif /* RESULT_REPRODUCTION_H */
