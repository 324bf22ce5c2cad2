/*
 * plot.h
 *	  The small plot at the end of a table's row.
 */
#ifndef REPORT_PLOT_H
#define REPORT_PLOT_H

#include "report/writer.h"

#define PLOT_COLUMNS 13

typedef enum PlotKind
{
	PLOT_NONE,
	PLOT_RATIO, /* a value, its low and its high, against a mark at 1 */
	PLOT_BAR,	/* one value, from zero */
	PLOT_SHARE, /* the same, on a scale that ends at 1 */
	PLOT_TREND, /* any number, in turn */
} PlotKind;

typedef struct Plot
{
	PlotKind kind;
	Style style;
	size_t count;
	double *values;
} Plot;

/* How far it reaches.  The largest is the scale of all a table's plots. */
extern double plot_extent(const Plot *plot);

extern void plot_draw(const Plot *plot, double scale, Writer *writer);

#endif /* REPORT_PLOT_H */
