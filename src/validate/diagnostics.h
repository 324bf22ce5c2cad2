/*
 * diagnostics.h
 *	  The compiler's warnings in a build's log.
 */
#ifndef VALIDATE_DIAGNOSTICS_H
#define VALIDATE_DIAGNOSTICS_H

#include "common/base.h"

/* Their first lines, each once */
extern json_t *diagnostics_read(const char *log);

/* Those of "warnings" that "known" does not account for */
extern json_t *diagnostics_added(const json_t *warnings, const json_t *known);

#endif /* VALIDATE_DIAGNOSTICS_H */
