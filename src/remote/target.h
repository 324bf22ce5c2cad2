/*
 * target.h
 *	  Another machine as a station.
 */
#ifndef TARGET_H
#define TARGET_H

#include "remote/venue.h"

extern Station *target_new(const Venue *venue);

/*
 * Its machine_room().  With a boot hook it need not be up yet, and then that is
 * an empty object.
 */
extern json_t *target_room(const Venue *venue, GError **error);

#endif /* TARGET_H */
