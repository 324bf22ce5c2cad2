/*
 * value.h
 *	  The values and variables of scripts.
 */
#ifndef DRIVER_VALUE_H
#define DRIVER_VALUE_H

#include <stdint.h>

#include "common/base.h"

typedef enum ValueType
{
	VALUE_NULL,
	VALUE_BOOL,
	VALUE_INT,
	VALUE_DOUBLE,
} ValueType;

typedef struct Value
{
	ValueType type;
	int64_t integer; /* also a boolean's 0 or 1 */
	double real;
} Value;

#define BOOL_VALUE(b) ((Value){VALUE_BOOL, (b) != 0, 0})
#define INT_VALUE(i) ((Value){VALUE_INT, (int64_t) (i), 0})
#define DOUBLE_VALUE(d) ((Value){VALUE_DOUBLE, 0, (d)})
#define NULL_VALUE ((Value){VALUE_NULL, 0, 0})

/* Text and value are converted to each other only when that is needed. */
typedef struct Variable
{
	bool has_value;
	bool has_text;
	Value value;
	GString *text;
} Variable;

extern void variable_clear(Variable *variable);
extern void variable_set(Variable *variable, Value value);
extern void variable_set_text(Variable *variable, const char *text);

/* NULL if it is not set. */
extern const char *variable_text(Variable *variable);
extern bool variable_value(Variable *variable, const char *name, Value *value,
						   GError **error);

/* False if it is no number, boolean or NULL, or is out of range. */
extern bool value_from_text(const char *text, Value *value);

extern bool value_is_true(Value value);
extern bool value_to_bool(Value value, bool *result, GError **error);
extern bool value_to_int(Value value, int64_t *result, GError **error);
extern bool value_to_double(Value value, double *result, GError **error);

#endif /* DRIVER_VALUE_H */
