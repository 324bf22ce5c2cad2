/*
 * backlog.h
 *	  Spreading a track's new commits over the jobs of a Slurm array.
 */
#ifndef TRACK_BACKLOG_H
#define TRACK_BACKLOG_H

#include "track/track.h"

/* As catch_up(); with --detach, it may return before the jobs have ended. */
extern bool backlog_spread(Tracker *tracker, GError **error);

#endif /* TRACK_BACKLOG_H */
