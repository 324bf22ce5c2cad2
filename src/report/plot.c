/*
 * plot.c
 *	  The small plot at the end of a table's row.
 */
#include "report/plot.h"

#include <math.h>

#include "stats/intervals.h"

/* So that a change of nothing does not fill the plot */
#define LEAST_LOG_RATIO 0.03

/* The size of an HTML plot, in the units of its viewBox */
#define WIDTH 100.0
#define HEIGHT 14.0

#define LEVELS 8

typedef struct Glyphs
{
	const char *line;
	const char *mark;
	const char *crossed;
	const char *point;
	const char *levels[LEVELS];
} Glyphs;

static const Glyphs ascii = {
	"-", "|", "+", "o", {"_", ".", ",", "-", "=", "+", "*", "#"}};
static const Glyphs unicode = {
	"─", "│", "┼", "●", {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}};

double
plot_extent(const Plot *plot)
{
	double extent = LEAST_LOG_RATIO;

	if (plot->kind == PLOT_SHARE)
		return 1;
	if (plot->kind != PLOT_RATIO)
		return stats_max(plot->values, plot->count);
	for (size_t i = 0; i < plot->count; i++)
		if (isfinite(log(plot->values[i])))
			extent = fmax(extent, fabs(log(plot->values[i])));
	return extent;
}

/* From 0 to 1.  A missing value takes the place "otherwise". */
static double
place_of(const Plot *plot, double value, double scale, double otherwise)
{
	double place =
		plot->kind == PLOT_RATIO ? 0.5 + log(value) / scale / 2 : value / scale;

	return isnan(place) ? otherwise : CLAMP(place, 0, 1);
}

/* The lowest of a column's values: a stall is what one looks for. */
static double
trend_at(const Plot *plot, size_t column, size_t columns)
{
	double lowest = NAN;

	for (size_t i = column * plot->count / columns;
		 i < (column + 1) * plot->count / columns; i++)
		lowest = fmin(lowest, plot->values[i]);
	return place_of(plot, lowest, plot_extent(plot), 0);
}

static void
draw_text(const Plot *plot, double scale, const Glyphs *glyphs, GString *text)
{
	long at[3] = {0};

	for (size_t i = 0; i < MIN(plot->count, 3); i++)
		at[i] = lround(place_of(plot, plot->values[i], scale, i == 2) *
					   (PLOT_COLUMNS - 1));
	if (plot->kind == PLOT_BAR || plot->kind == PLOT_SHARE)
		for (long column = plot->kind == PLOT_SHARE;
			 column <= at[0] && plot->values[0] > 0; column++)
			g_string_append(text, glyphs == &ascii ? "#" : "■");
	else if (plot->kind == PLOT_TREND)
		for (size_t column = 0, columns = MIN(plot->count, PLOT_COLUMNS);
			 column < columns; column++)
			g_string_append(
				text, glyphs->levels[lround(trend_at(plot, column, columns) *
											(LEVELS - 1))]);
	else
		for (long column = 0; column <= MAX(at[2], PLOT_COLUMNS / 2); column++)
		{
			bool within = column >= at[1] && column <= at[2];

			g_string_append(text,
							column == at[0] ? glyphs->point
							: column == PLOT_COLUMNS / 2
								? (within ? glyphs->crossed : glyphs->mark)
							: within ? glyphs->line
									 : " ");
		}
}

static void
draw_svg(const Plot *plot, double scale, Writer *writer)
{
	double value = WIDTH * place_of(plot, plot->values[0], scale, 0);

	writer_markup(
		writer,
		"<svg class=\"plot %s\" viewBox=\"-4 0 %g %g\" aria-hidden=\"true\">",
		plot->style == STYLE_WORSE	  ? "worse"
		: plot->style == STYLE_BETTER ? "better"
									  : "",
		WIDTH + 8, HEIGHT);
	if (plot->kind == PLOT_BAR || plot->kind == PLOT_SHARE)
		writer_markup(writer, "<rect y=\"3\" width=\"%.1f\" height=\"%g\"/>",
					  value, HEIGHT - 6);
	else if (plot->kind == PLOT_RATIO)
		writer_markup(writer,
					  "<path class=\"mark\" d=\"M%g 0v%g\"/><path d=\"M%.1f "
					  "%gH%.1f\"/><circle cx=\"%.1f\" cy=\"%g\" r=\"3.2\"/>",
					  WIDTH / 2, HEIGHT,
					  WIDTH * place_of(plot, plot->values[1], scale, 0),
					  HEIGHT / 2,
					  WIDTH * place_of(plot, plot->values[2], scale, 1), value,
					  HEIGHT / 2);
	else
	{
		size_t columns = MIN(plot->count, (size_t) WIDTH / 2);

		writer_markup(writer, "<path d=\"M");
		for (size_t column = 0; column < columns; column++)
			writer_markup(
				writer, "%.1f %.1f ",
				WIDTH * (double) column / (double) MAX(columns - 1, 1),
				HEIGHT - 1 - (HEIGHT - 2) * trend_at(plot, column, columns));
		writer_markup(writer, "\"/>");
	}
	writer_markup(writer, "</svg>");
}

void
plot_draw(const Plot *plot, double scale, Writer *writer)
{
	g_autoptr(GString) text = g_string_new(NULL);

	if (plot->count == 0 || isnan(plot->values[0]))
		return;
	if (writer->format == WRITER_HTML)
	{
		draw_svg(plot, scale, writer);
		return;
	}
	draw_text(plot, scale, writer->unicode ? &unicode : &ascii, text);
	writer_put(writer, plot->style, text->str);
}
