/*
 * serialize.h
 *	  Cells and methods as JSON, for a pgdyno on another machine.
 *
 * Both ends are built from the same source, so none of this has a version.
 * That holds for stored orders too: jobs run a copy of the program.
 */
#ifndef REMOTE_SERIALIZE_H
#define REMOTE_SERIALIZE_H

#include "workload/experiment.h"

extern json_t *wire_from_method(const Method *method);
extern Method wire_to_method(json_t *packed);

/* "places" has each build's prefix over there, by its prefix here. */
extern json_t *wire_from_cell(const Cell *cell, const json_t *places);

/* Makes each workload and build once, so that cells can share their data. */
typedef struct Unpacker Unpacker;

extern Unpacker *unpacker_new(void);
extern void unpacker_free(Unpacker *unpacker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unpacker, unpacker_free)

/* Adds the cell to a plan.  It borrows from "packed". */
extern Cell *wire_to_cell(Unpacker *unpacker, Plan *plan, json_t *packed,
						  GError **error);

#endif /* REMOTE_SERIALIZE_H */
