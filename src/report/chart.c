/*
 * chart.c
 *	  Charts in an HTML page, drawn by gnuplot.
 */
#include "report/chart.h"

#include <math.h>

#include "common/command.h"
#include "common/console.h"
#include "common/json.h"
#include "common/text.h"

/* In the page, where a drawing will go.  No text of a user's has one. */
#define PLACE "\f"

/* In characters: the longest name along a chart, and the room for them all */
#define LONGEST_NAME 20
#define ROOM_FOR_NAMES 50

#define MOST_NUMBERS 9

#define START                                                                  \
	"reset\n"                                                                  \
	"set terminal svg size 420,%d dynamic noenhanced font 'sans-serif,13'\n"   \
	"unset key\n"                                                              \
	"set border 3 linecolor rgb '#777777'\n"                                   \
	"set tics nomirror out scale 0.5,0 textcolor rgb '#333333'\n"              \
	"set grid ytics linetype 1 linecolor rgb '#e4e4e4'\n"                      \
	"set style fill transparent solid 0.25 noborder\n"                         \
	"set pointsize 0.7\n"                                                      \
	"set errorbars 0.6\n"                                                      \
	"set rmargin 2.5\n"

/* Okabe and Ito's colours for the colour-blind, each with a shape of its own */
static const struct
{
	const char *rgb;
	int point; /* gnuplot's; one less is its hollow form */
	const char *glyphs[2];
} inks[] = {
	{"#0072b2", 7, {"●", "○"}},	 {"#d55e00", 5, {"■", "□"}},
	{"#009e73", 9, {"▲", "△"}},	 {"#cc79a7", 13, {"◆", "◇"}},
	{"#e69f00", 11, {"▼", "▽"}}, {"#000000", 7, {"●", "○"}},
	{"#56b4e9", 5, {"■", "□"}},
};

typedef struct Series
{
	char *name;
	Stroke stroke;
	size_t ink;
	GString *data;
	bool has_points;
	bool has_intervals;
} Series;

typedef struct Range
{
	double low;
	double high;
} Range;

struct Chart
{
	char *title;
	char *across;
	Scale up;
	Scale along;
	Range x;
	Range y;
	GArray *series;
	GPtrArray *names;
	GArray *places; /* of the names */
	GString *extras;
	const char *shade;
};

static void
series_clear(void *arg)
{
	Series *series = arg;

	g_free(series->name);
	g_string_free(series->data, TRUE);
}

Chart *
chart_new(const char *title, Scale up, const char *across, Scale along)
{
	Chart *chart = g_new(Chart, 1);

	*chart = (Chart){g_strdup(title),
					 g_strdup(across),
					 up,
					 along,
					 {NAN, NAN},
					 {NAN, NAN},
					 g_array_new(FALSE, FALSE, sizeof(Series)),
					 strlist_new(NULL),
					 g_array_new(FALSE, FALSE, sizeof(double)),
					 g_string_new(NULL),
					 NULL};
	g_array_set_clear_func(chart->series, series_clear);
	return chart;
}

void
chart_free(Chart *chart)
{
	g_free(chart->title);
	g_free(chart->across);
	g_array_unref(chart->series);
	g_ptr_array_unref(chart->names);
	g_array_unref(chart->places);
	g_string_free(chart->extras, TRUE);
	g_free(chart);
}

void
chart_series(Chart *chart, const char *name, Stroke stroke, int colour)
{
	Series series = {.name = g_strdup(name),
					 .stroke = stroke,
					 .ink = colour % G_N_ELEMENTS(inks),
					 .data = g_string_new(NULL)};

	g_array_append_val(chart->series, series);
}

static bool
fits(double value, Scale scale)
{
	return fabs(value) < 1e30 &&
		   (value > 1e-30 || (scale != SCALE_LOG && scale != SCALE_CLIENTS));
}

static void
widen(Range *range, double value)
{
	*range = (Range){fmin(range->low, value), fmax(range->high, value)};
}

void
chart_point(Chart *chart, double x, double y, double low, double high)
{
	Series *series =
		&g_array_index(chart->series, Series, chart->series->len - 1);
	bool has_interval = fits(low, chart->up) && fits(high, chart->up);

	if (!fits(x, chart->along) || !fits(y, chart->up))
	{
		if (series->has_points && !g_str_has_suffix(series->data->str, "\n\n"))
			g_string_append_c(series->data, '\n');
		return;
	}
	g_string_append_printf(series->data, "%g %g %g %g\n", x, y,
						   has_interval ? low : y, has_interval ? high : y);
	series->has_points = true;
	series->has_intervals |= has_interval;
	widen(&chart->x, x);
	widen(&chart->y, y);

	/* The interval of two or three rounds must not flatten the curve. */
	if (has_interval && series->stroke != STROKE_AREA)
	{
		widen(&chart->y,
			  series->stroke == STROKE_LINE ? low : fmax(low, y / 1.5));
		widen(&chart->y,
			  series->stroke == STROKE_LINE ? high : fmin(high, y * 1.5));
	}
}

void
chart_name(Chart *chart, double x, const char *name)
{
	g_ptr_array_add(chart->names, text_shorten(name, LONGEST_NAME));
	g_array_append_val(chart->places, x);
	widen(&chart->x, x);
}

void
chart_include(Chart *chart, double low, double high)
{
	widen(&chart->y, low);
	widen(&chart->y, high);
}

void
chart_rule(Chart *chart, double y)
{
	g_string_append_printf(chart->extras,
						   "set arrow from graph 0, first %g to graph 1, first "
						   "%g nohead dashtype 2 linecolor rgb '#555555'\n",
						   y, y);
	widen(&chart->y, y);
}

void
chart_shade(Chart *chart, double from, double to, const char *name)
{
	if (!fits(from, chart->along) || !fits(to, chart->along))
		return;
	g_string_append_printf(chart->extras,
						   "set object rectangle from %g, graph 0 to %g, graph "
						   "1 behind fillcolor rgb '#d9d9d9' "
						   "fillstyle solid 1 border linecolor rgb '#d9d9d9'\n",
						   from, to);
	chart->shade = name;
}

/* With some room at the ends, and never empty, which gnuplot would refuse */
static void
set_axis(GString *script, char axis, Range range, Scale scale)
{
	bool is_log = scale == SCALE_LOG || scale == SCALE_CLIENTS;
	double span = is_log
					  ? log(range.high / range.low)
					  : range.high - (scale == SCALE_FROM_ZERO ? 0 : range.low);
	double room =
		0.05 *
		(span > 1e-6 * fabs(range.high) ? span : fmax(fabs(range.high), 1));

	if (is_log)
	{
		room = MAX(0.05 * span, 0.1);
		range = (Range){range.low / exp(room), range.high * exp(room)};
		g_string_append_printf(script, "set logscale %c %d\n", axis,
							   scale == SCALE_CLIENTS ? 2 : 10);

		/* A narrow range would hold one power of ten, or none. */
		if (scale == SCALE_LOG && span < log(30))
			g_string_append_printf(script, "unset logscale %c\n", axis);
	}
	else
		range = (Range){scale == SCALE_FROM_ZERO ? 0 : range.low - room,
						range.high + room};
	g_string_append_printf(script,
						   "set %crange [%.9g:%.9g]\nset format %c '%s'\n",
						   axis, range.low, range.high, axis,
						   range.high < 1e4 || axis == 'x'	   ? "%g"
						   : span < range.high / 10 && !is_log ? "%.0f"
						   : range.high < 1e6 || is_log		   ? "%.0s%c"
															   : "%.1s%c");
	if (scale == SCALE_WHOLE && span < MOST_NUMBERS)
		g_string_append_printf(script, "set %ctics 1\n", axis);
}

/* Returns the height that they add. */
static int
set_names(const Chart *chart, Charts *charts, GString *script)
{
	int longest = 0;

	for (guint i = 0; i < chart->names->len; i++)
	{
		g_string_append_printf(
			script, "%s'@%u@' %g", i == 0 ? "set xtics (" : ", ",
			charts->words->len, g_array_index(chart->places, double, i));
		strlist_add(charts->words, ARGV(chart->names->pdata[i]));
		longest = MAX(longest, writer_columns(chart->names->pdata[i]));
	}
	if (chart->names->len > 0)
		g_string_append(script, ")\n");
	if (longest * (int) chart->names->len <= ROOM_FOR_NAMES)
		return 0;
	g_string_append_printf(
		script,
		"set xtics rotate by 45 right\nset bmargin %.1f\nset lmargin %d\n",
		1.2 + longest / 4.0, MAX(7, longest * 2 / 3));
	return 5 * longest;
}

static void
add_strokes(const Series *series, guint number, GString *plots)
{
	const char *rgb = inks[series->ink].rgb;
	bool is_published = series->stroke == STROKE_PUBLISHED;

	if (series->stroke == STROKE_AREA)
	{
		g_string_append_printf(plots,
							   ", $d%u using 1:3:4 with filledcurves fillstyle "
							   "solid 1 linecolor rgb '%s'",
							   number, rgb);
		return;
	}
	if (series->has_intervals)
		g_string_append_printf(
			plots,
			series->stroke == STROKE_LINE
				? ", $d%u using 1:3:4 with filledcurves linecolor rgb '%s'"
				: ", $d%u using 1:2:3:4 with yerrorbars pointtype 0 linecolor "
				  "rgb '%s'",
			number, rgb);
	g_string_append_printf(plots, ", $d%u using 1:2 with ", number);
	if (series->stroke == STROKE_LINE)
		g_string_append(plots, "lines");
	else
		g_string_append_printf(plots, "%s pointtype %d",
							   series->stroke == STROKE_POINTS ? "points"
															   : "linespoints",
							   inks[series->ink].point - is_published);
	g_string_append_printf(plots, " linewidth 1.5 linecolor rgb '%s'%s", rgb,
						   is_published ? " dashtype 2" : "");
}

static void
add_legend(const Chart *chart, Writer *writer)
{
	writer_markup(writer, "<ul class=\"legend\">");
	for (guint i = 0; i < chart->series->len; i++)
	{
		const Series *series = &g_array_index(chart->series, Series, i);

		if (!series->name || !series->has_points)
			continue;
		writer_markup(
			writer, "<li><span style=\"color:%s\">%s</span> ",
			inks[series->ink].rgb,
			series->stroke == STROKE_AREA ? "■"
			: series->stroke == STROKE_LINE
				? "━"
				: inks[series->ink].glyphs[series->stroke == STROKE_PUBLISHED]);
		writer_put(writer, STYLE_PLAIN, series->name);
		writer_markup(writer, "</li>");
	}
	if (chart->shade)
		writer_markup(writer, "<li><span class=\"shade\"></span> %s</li>",
					  chart->shade);
	writer_markup(writer, "</ul>");
}

void
chart_draw(const Chart *chart, Charts *charts)
{
	g_autoptr(GString) settings = g_string_new(chart->extras->str);
	g_autoptr(GString) plots = g_string_new(NULL);
	Writer *writer = charts->writer;

	for (guint i = 0; i < chart->series->len; i++)
	{
		const Series *series = &g_array_index(chart->series, Series, i);

		if (!series->has_points)
			continue;
		g_string_append_printf(settings, "$d%u <<END\n%sEND\n", i,
							   series->data->str);
		add_strokes(series, i, plots);
	}
	if (plots->len == 0)
		return;
	set_axis(settings, 'x', chart->x, chart->along);
	set_axis(settings, 'y', chart->y, chart->up);
	g_string_append_printf(charts->script, START,
						   240 + set_names(chart, charts, settings));
	g_string_append_printf(charts->script, "%splot%s\nunset output\n",
						   settings->str, plots->str + 1);
	charts->charts++;

	writer_markup(writer, "<figure><figcaption>");
	writer_put(writer, STYLE_PLAIN, chart->title);
	writer_markup(writer, "</figcaption>" PLACE "<div class=\"across\">");
	writer_put(writer, STYLE_PLAIN, chart->across);
	writer_markup(writer, "</div>");
	add_legend(chart, writer);
	writer_markup(writer, "</figure>\n");
}

Charts *
charts_new(Writer *writer)
{
	Charts *charts = g_new(Charts, 1);

	*charts = (Charts){writer, g_string_new(NULL), strlist_new(NULL),
					   json_object(), 0};
	return charts;
}

int
charts_colour(Charts *charts, const char *name)
{
	if (!json_object_get(charts->colours, name))
		json_put_number(charts->colours, name,
						(double) json_object_size(charts->colours));
	return (int) json_number_at(charts->colours, name);
}

void
charts_free(Charts *charts)
{
	json_decref(charts->colours);
	g_string_free(charts->script, TRUE);
	g_ptr_array_unref(charts->words);
	g_free(charts);
}

/* Without its XML prologue and its tool tips, and with our words for "@N@" */
void
charts_put_drawing(Writer *writer, const GPtrArray *words, const char *svg)
{
	g_autoptr(GRegex) tips =
		g_regex_new("<(title|desc)>[^<]*</\\w+>", G_REGEX_RAW, 0, NULL);
	g_autofree char *bare =
		g_regex_replace_literal(tips, strstr(svg, "<svg"), -1, 0, "", 0, NULL);
	g_auto(GStrv) parts = g_strsplit(bare, "@", -1);

	for (int i = 0; parts[i]; i++)
	{
		guint64 word = g_ascii_strtoull(parts[i], NULL, 10);

		if (i % 2 == 0)
			g_string_append(writer->text, parts[i]);
		else if (word < words->len)
			writer_put(writer, STYLE_PLAIN, words->pdata[word]);
	}
	writer_markup(writer, "</svg>");
}

static char **
run_gnuplot(const Charts *charts, GError **error)
{
	g_auto(GStrv) env = command_plain_env();
	g_autofree char *output = NULL;
	g_auto(GStrv) drawings = NULL;

	if (!command_require("gnuplot", "gnuplot-nox", error) ||
		!command_run(&(Command){.argv = ARGV("gnuplot", "--default-settings",
											 "/dev/stdin"),
								.env = env,
								.input = charts->script->str},
					 &output, error))
		return NULL;
	drawings = g_strsplit(output, "</svg>", -1);
	for (int i = 0; i < charts->charts; i++)
		if (!drawings[i] || !strstr(drawings[i], "<svg"))
		{
			fail(error, "gnuplot made %d of %d charts", i, charts->charts);
			return NULL;
		}
	return g_steal_pointer(&drawings);
}

bool
charts_finish(Charts *charts, GError **error)
{
	g_autoptr(GError) problem = NULL;
	g_auto(GStrv) drawings =
		charts->charts > 0 ? run_gnuplot(charts, &problem) : NULL;
	g_auto(GStrv) parts = g_strsplit(charts->writer->text->str, PLACE, -1);

	if (error_is_interrupt(problem))
	{
		g_propagate_error(error, g_steal_pointer(&problem));
		return false;
	}
	if (problem)
	{
		g_prefix_error(&problem, "the report has no charts, since ");
		console_warn_error(problem);
	}
	g_string_assign(charts->writer->text, parts[0]);
	for (int i = 0; i < charts->charts && parts[i + 1]; i++)
	{
		if (drawings)
			charts_put_drawing(charts->writer, charts->words, drawings[i]);
		else
			paragraph(charts->writer, "", "This chart needs gnuplot.");
		g_string_append(charts->writer->text, parts[i + 1]);
	}
	return true;
}
