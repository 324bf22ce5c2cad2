/*
 * machine.h
 *	  What a result records of the machine.
 */
#ifndef STORE_MACHINE_H
#define STORE_MACHINE_H

#include "common/base.h"

/* The file system described is the one that holds "data_dir". */
extern json_t *machine_describe(const char *data_dir);

/* Copies the facts that are the same under any kernel. */
extern void machine_copy_hardware(json_t *to, const json_t *from);

/* May times from these two be set side by side? */
extern bool machines_are_alike(const json_t *a, const json_t *b);

/*
 * What work is sized by: "cpus", "memory_bytes", the home's "free_bytes", and
 * in "lacks" the program that each microbenchmark misses.
 */
extern json_t *machine_capacity(GError **error);

#endif /* STORE_MACHINE_H */
