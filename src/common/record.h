/*
 * record.h
 *	  Checked access to the fields of JSON objects that have a fixed shape.
 *
 * Results stay JSON in memory, so that fields which a later pgdyno added
 * survive an import and an export.  A shape is declared as a struct that is
 * never instantiated.  The macros take a field's name and type from it, so a
 * misspelt name does not compile.
 *
 * A field that is missing reads as NAN, NULL or false.
 */
#ifndef COMMON_RECORD_H
#define COMMON_RECORD_H

#include "common/json.h"

#define RECORD_KEY(Shape, field)                                               \
	((void) sizeof(&((Shape *) NULL)->field), #field)

/* clang-format off */
#define RECORD_GET(Shape, record, field) \
	_Generic(((Shape *) NULL)->field, \
			 double: json_number_at, \
			 const char *: json_text_at, \
			 bool: json_flag_at, \
			 json_t *: json_object_get)(record, #field)

/* A JSON value is taken over. */
#define RECORD_PUT(Shape, record, field, value) \
	_Generic(((Shape *) NULL)->field, \
			 double: json_put_number, \
			 const char *: json_put_text, \
			 bool: json_put_flag, \
			 json_t *: json_object_set_new)(record, #field, value)
/* clang-format on */

#define RECORD_HAS(Shape, record, field)                                       \
	(json_object_get(record, RECORD_KEY(Shape, field)) != NULL)

#endif /* COMMON_RECORD_H */
