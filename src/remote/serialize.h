/*
 * serialize.h
 *	  Cells and methods as JSON, for a pgdyno on another machine.
 *
 * Both ends are built from the same source, so none of this has a version.
 * The same holds for Slurm's orders.json, since jobs run a copy of pgdyno.
 */
#ifndef REMOTE_SERIALIZE_H
#define REMOTE_SERIALIZE_H

#include "workload/experiment.h"

extern json_t *serialize_method(const Method *method);
extern Method deserialize_method(json_t *packed);

/* "prefixes" maps each build's local prefix to its remote one. */
extern json_t *serialize_cell(const Cell *cell, const json_t *prefixes);

/* Makes each workload and build once, so that cells can share their data. */
typedef struct Deserializer Deserializer;

extern Deserializer *deserializer_new(void);
extern void deserializer_free(Deserializer *deserializer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Deserializer, deserializer_free)

/* Adds the cell to an experiment.  It borrows from "packed". */
extern Cell *deserialize_cell(Deserializer *deserializer,
							  Experiment *experiment, json_t *packed,
							  GError **error);

#endif /* REMOTE_SERIALIZE_H */
