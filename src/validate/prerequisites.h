/*
 * prerequisites.h
 *	  The earlier statements that one statement of a regression test needs.
 */
#ifndef VALIDATE_PREREQUISITES_H
#define VALIDATE_PREREQUISITES_H

#include "validate/statement_log.h"

/*
 * These take an array of LoggedStatement and a position in it, and return some
 * of its earlier elements, in order.  The first gives those that make and fill
 * the objects that the statement names, and the second the SETs in force.
 */
extern GPtrArray *prerequisites_objects(const GPtrArray *statements,
										guint position);
extern GPtrArray *prerequisites_settings(const GPtrArray *statements,
										 guint position);

#endif /* VALIDATE_PREREQUISITES_H */
