/*
 * checkup.h
 *	  What on this machine would stop pgdyno, or blur what it measures.
 */
#ifndef CHECKUP_H
#define CHECKUP_H

#include "common/base.h"

/*
 * Each check has a "name", a "status" of ok, warning or problem, and a "text".
 */
extern json_t *checkup_run(void);

#endif /* CHECKUP_H */
