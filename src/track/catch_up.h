/*
 * catch_up.h
 *	  Measuring on this machine, until the journal has reached the branch's tip.
 */
#ifndef TRACK_CATCH_UP_H
#define TRACK_CATCH_UP_H

#include "track/track.h"

extern bool catch_up(Tracker *tracker, GError **error);

#endif /* TRACK_CATCH_UP_H */
