/*
 * validate.h
 *	  Applying, building, testing and measuring a series of patches.
 */
#ifndef VALIDATE_VALIDATE_H
#define VALIDATE_VALIDATE_H

#include "validate/validation.h"

/* Returns the stored result.  A fault of the patches is not an error. */
extern json_t *validate_run(const Validation *validation, GError **error);

#endif /* VALIDATE_VALIDATE_H */
