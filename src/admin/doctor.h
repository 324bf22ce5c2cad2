/*
 * doctor.h
 *	  What on this machine would stop pgdyno, or blur what it measures.
 */
#ifndef ADMIN_DOCTOR_H
#define ADMIN_DOCTOR_H

#include "common/base.h"

/*
 * Each check has a "name", a "status" of ok, warning or problem, and a "text".
 */
extern json_t *doctor_run(void);

#endif /* ADMIN_DOCTOR_H */
