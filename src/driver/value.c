/*
 * value.c
 *	  The values and variables of scripts, with pgbench's conversions.
 */
#include "driver/value.h"

#include <errno.h>
#include <math.h>

static const char *const type_names[] = {"NULL", "a boolean", "an integer",
										 "a double"};

void
variable_clear(Variable *variable)
{
	if (variable->text)
		g_string_free(variable->text, TRUE);
	*variable = (Variable){0};
}

void
variable_set(Variable *variable, Value value)
{
	variable->value = value;
	variable->has_value = true;
	variable->has_text = false;
}

static void
store_text(Variable *variable, const char *text)
{
	if (variable->text)
		g_string_assign(variable->text, text);
	else
		variable->text = g_string_new(text);
	variable->has_text = true;
}

void
variable_set_text(Variable *variable, const char *text)
{
	store_text(variable, text);
	variable->has_value = false;
}

/* Most transactions format an integer, and this is cheaper than printf. */
static const char *
format_int(int64_t number, char *end)
{
	uint64_t size = number < 0 ? -(uint64_t) number : (uint64_t) number;

	*end = '\0';
	do
		*--end = (char) ('0' + size % 10);
	while (size /= 10);
	if (number < 0)
		*--end = '-';
	return end;
}

static const char *
format_value(Value value, char buffer[G_ASCII_DTOSTR_BUF_SIZE])
{
	if (value.type == VALUE_INT)
		return format_int(value.integer, buffer + G_ASCII_DTOSTR_BUF_SIZE - 1);
	if (value.type == VALUE_BOOL)
		return value.integer ? "true" : "false";
	if (value.type == VALUE_NULL)
		return "NULL";
	if (isnan(value.real))
		return "NaN";
	if (isinf(value.real))
		return value.real > 0 ? "Infinity" : "-Infinity";
	return g_ascii_formatd(buffer, G_ASCII_DTOSTR_BUF_SIZE, "%.15g",
						   value.real);
}

const char *
variable_text(Variable *variable)
{
	char buffer[G_ASCII_DTOSTR_BUF_SIZE];

	if (!variable->has_text && variable->has_value)
		store_text(variable, format_value(variable->value, buffer));
	return variable->has_text ? variable->text->str : NULL;
}

static bool
abbreviates(const char *text, const char *word, size_t least)
{
	return strlen(text) >= least &&
		   g_ascii_strncasecmp(text, word, strlen(text)) == 0;
}

bool
value_from_text(const char *text, Value *value)
{
	const char *digits = text + strspn(text, " \t");
	char *end;

	digits += *digits == '-' || *digits == '+';
	if (*digits && digits[strspn(digits, "0123456789")] == '\0')
	{
		*value = INT_VALUE(0);
		return g_ascii_string_to_signed(text + strspn(text, " \t"), 10,
										INT64_MIN, INT64_MAX, &value->integer,
										NULL);
	}

	if (abbreviates(text, "null", 4))
		*value = NULL_VALUE;
	else if (abbreviates(text, "true", 1) || abbreviates(text, "yes", 1) ||
			 abbreviates(text, "on", 2))
		*value = BOOL_VALUE(true);
	else if (abbreviates(text, "false", 1) || abbreviates(text, "no", 1) ||
			 abbreviates(text, "off", 2))
		*value = BOOL_VALUE(false);
	else
	{
		*value = DOUBLE_VALUE(g_ascii_strtod(text, &end));
		return end != text && *end == '\0' && errno != ERANGE;
	}
	return true;
}

bool
variable_value(Variable *variable, const char *name, Value *value,
			   GError **error)
{
	if (!variable->has_value && !variable->has_text)
		return fail(error, "the variable \"%s\" is not set", name);
	if (!variable->has_value &&
		!value_from_text(variable->text->str, &variable->value))
		return fail(error,
					"the variable \"%s\" is \"%s\", which is not a number",
					name, variable->text->str);
	variable->has_value = true;
	*value = variable->value;
	return true;
}

bool
value_is_true(Value value)
{
	return value.integer != 0 || value.real != 0;
}

bool
value_to_bool(Value value, bool *result, GError **error)
{
	*result = value.integer != 0;
	return value.type == VALUE_BOOL ||
		   fail(error, "%s cannot be used as a boolean",
				type_names[value.type]);
}

bool
value_to_double(Value value, double *result, GError **error)
{
	*result = value.type == VALUE_INT ? (double) value.integer : value.real;
	return value.type == VALUE_INT || value.type == VALUE_DOUBLE ||
		   fail(error, "%s cannot be used as a number", type_names[value.type]);
}

bool
value_to_int(Value value, int64_t *result, GError **error)
{
	double real;

	*result = value.integer;
	if (value.type == VALUE_INT)
		return true;
	if (!value_to_double(value, &real, error))
		return false;
	if (!(rint(real) >= -0x1p63 && rint(real) < 0x1p63))
		return fail(error, "%g is out of range for an integer", real);
	*result = (int64_t) rint(real);
	return true;
}
