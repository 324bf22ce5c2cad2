/*
 * kernel.h
 *	  What a result records of the running kernel.
 */
#ifndef STORE_KERNEL_H
#define STORE_KERNEL_H

#include "common/base.h"

/* Adds the fields that doc/results.md lists; null for what cannot be read. */
extern void kernel_describe(json_t *machine);

/* Its "boot_id", and what tells one kernel from another */
extern json_t *kernel_identity(void);

#endif /* STORE_KERNEL_H */
