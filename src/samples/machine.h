/*
 * machine.h
 *	  What a result records of the machine.
 */
#ifndef MACHINE_H
#define MACHINE_H

#include "common/base.h"

/* The file system described is the one that holds "data_dir". */
extern json_t *machine_describe(const char *data_dir);

/* In bytes; less than the machine has, if our cgroup is held to less. */
extern double machine_memory(void);

#endif /* MACHINE_H */
