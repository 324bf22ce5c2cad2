/*
 * option_entry.h
 *	  An entry in a table of command-line options.
 */
#ifndef CMD_OPTION_ENTRY_H
#define CMD_OPTION_ENTRY_H

/* A flag has G_OPTION_ARG_NONE and no "arg". */
#define OPTION(name, type, variable, arg, help)                                \
	{                                                                          \
		name, 0, 0, G_OPTION_ARG_##type, variable, help, arg                   \
	}

#endif /* CMD_OPTION_ENTRY_H */
