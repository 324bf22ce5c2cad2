/*
 * workload_pack.h
 *	  A workload as data, for another pgdyno to make it again from.
 */
#ifndef WORKLOAD_WORKLOAD_PACK_H
#define WORKLOAD_WORKLOAD_PACK_H

#include "workload/workload.h"

/* The workload must have been bound. */
extern json_t *workload_pack(const Workload *workload);
extern Workload *workload_unpack(json_t *packed, GError **error);

#endif /* WORKLOAD_WORKLOAD_PACK_H */
