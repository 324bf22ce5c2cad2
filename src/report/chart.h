/*
 * chart.h
 *	  Charts in an HTML page, drawn by gnuplot.
 *
 * gnuplot's language can run programs, so it gets numbers alone.  All words are
 * put in around its drawings, or into them afterwards.
 */
#ifndef REPORT_CHART_H
#define REPORT_CHART_H

#include "report/writer.h"

/* A page's charts.  They are drawn together: gnuplot is slow to start. */
typedef struct Charts
{
	Writer *writer;
	GString *script;
	GPtrArray *words; /* that stand in the drawings */
	json_t *colours;  /* by name */
	int charts;
} Charts;

extern Charts *charts_new(Writer *writer);
extern void charts_free(Charts *charts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Charts, charts_free)

/* What has one name has one colour, in all the charts of a page. */
extern int charts_colour(Charts *charts, const char *name);

/* Puts the drawings into the page, or else the reason why there are none. */
extern bool charts_finish(Charts *charts, GError **error);

typedef enum Scale
{
	SCALE_LINEAR,
	SCALE_FROM_ZERO,
	SCALE_LOG,
	SCALE_WHOLE,   /* linear, with marks at whole numbers */
	SCALE_CLIENTS, /* logarithmic, with marks at powers of two */
} Scale;

typedef enum Stroke
{
	STROKE_CURVE,	  /* points with their intervals, joined */
	STROKE_PUBLISHED, /* the same, dashed and hollow */
	STROKE_POINTS,	  /* not joined */
	STROKE_LINE,	  /* with a band from low to high */
	STROKE_AREA,	  /* only that band, and solid */
} Stroke;

typedef struct Chart Chart;

/* The title says what goes up the side, and "across" what goes along. */
extern Chart *chart_new(const char *title, Scale up, const char *across,
						Scale along);
extern void chart_free(Chart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chart, chart_free)

/* Starts a series.  Those with one "colour", from 0, belong together. */
extern void chart_series(Chart *chart, const char *name, Stroke stroke,
						 int colour);

/* NAN stands for no interval; as "y", it breaks the line. */
extern void chart_point(Chart *chart, double x, double y, double low,
						double high);

/* Names a place along the chart.  It then has no numbers there. */
extern void chart_name(Chart *chart, double x, const char *name);

/* Has the scale up the side reach at least so far. */
extern void chart_include(Chart *chart, double low, double high);

/* A dashed line across at "y", and a shaded stretch that the legend names */
extern void chart_rule(Chart *chart, double y);
extern void chart_shade(Chart *chart, double from, double to, const char *name);

/* Does nothing if it has no points. */
extern void chart_draw(const Chart *chart, Charts *charts);

/* Adds gnuplot's "svg", which must hold "<svg", with word N for each "@N@". */
extern void charts_put_drawing(Writer *writer, const GPtrArray *words,
							   const char *svg);

#endif /* REPORT_CHART_H */
