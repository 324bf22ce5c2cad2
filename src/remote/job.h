/*
 * job.h
 *	  One cell of a campaign, on a node.
 */
#ifndef JOB_H
#define JOB_H

#include "common/base.h"

/* Measures this task's cell of the orders in "dir", and leaves the result. */
extern bool job_run(const char *dir, GError **error);

#endif /* JOB_H */
