/*
 * doctor.h
 *	  Checks for what would stop pgdyno on this machine, or add noise.
 */
#ifndef ADMIN_DOCTOR_H
#define ADMIN_DOCTOR_H

#include "common/base.h"

/*
 * Each check has a "name", a "status" of ok, warning or problem, and a "text".
 */
extern json_t *doctor_run(void);

#endif /* ADMIN_DOCTOR_H */
