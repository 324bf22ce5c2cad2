/*
 * flame.js
 *	  Draws the flame graphs whose data src/report/flame.c has put in a page.
 *
 * Callers are above their callees.  Names go in as text, never as markup.
 */
'use strict';

const ROW_PIXELS = 18;
const THINNEST = 0.001;
const NAMED_FROM = 0.015;

/* A difference of fewer standard errors than this gets no colour. */
const SURE = 3;

function element(tag, parent, properties)
{
	return parent.appendChild(
		Object.assign(document.createElement(tag), properties));
}

function readFrame([ name, a, b, ...callees ], caller)
{
	const frame = {
		name : name.replace(/_\[k\]$/, ' (kernel)'),
		times : [ a, b ],
		caller
	};

	frame.callees = callees.map(callee => readFrame(callee, frame));
	return frame;
}

function showTime(nanoseconds)
{
	const units = [ 'ns', 'us', 'ms', 's' ];
	const step =
		Math.min(Math.max(Math.floor(Math.log10(nanoseconds) / 3), 0), 3);

	return `${Number((nanoseconds / 1000 ** step).toPrecision(3))} ${
		units[step]}`;
}

class Graph
{
	constructor(section)
	{
		const data = JSON.parse(section.querySelector('script').textContent);

		this.pair = data.pair;
		this.grains = data.grains;
		this.root = this.focus = readFrame(data.root ?? [ 'all', 0, 0 ], null);
		this.side = Number(this.root.times[1] >= this.root.times[0]);
		this.addControls(element('div', section, {className : 'controls'}));
		element('p', section, {
			className : 'key',
			textContent :
				(this.pair
					 ? 'Orange takes more time in B, and blue less; grey is within noise. '
					 : '') +
					'Click a function to zoom in.'
		});
		this.status = element('p', section, {className : 'status'});
		this.frames = element('div', section, {className : 'frames'});
		this.draw();
	}

	addControls(controls)
	{
		this.search = element('input', controls, {
			type : 'search',
			placeholder : 'Find a function',
			ariaLabel : 'Find a function',
			oninput : () => this.draw()
		});
		if (this.pair)
		{
			const choice = element('select', controls, {ariaLabel : 'Side'});

			for (const side of 'AB')
				element('option', choice,
						{textContent : `Widths from ${side}`});
			choice.selectedIndex = this.side;
			choice.onchange = () => {
				this.side = choice.selectedIndex;
				this.zoom(this.root);
			};
		}
		this.reset = element(
			'button', controls,
			{textContent : 'Zoom out', onclick : () => this.zoom(this.root)});
	}

	zoom(frame)
	{
		this.focus = frame;
		this.draw();
	}

	matches(frame)
	{
		const wanted = this.search.value.trim().toLowerCase();

		return wanted !== '' && frame !== this.root &&
			   frame.name.toLowerCase().includes(wanted);
	}

	/* A match below another is counted once. */
	matchedTimes(frame)
	{
		if (this.matches(frame))
			return frame.times;
		return frame.callees.map(callee => this.matchedTimes(callee))
			.reduce((sum, times) => [sum[0] + times[0], sum[1] + times[1]],
					[ 0, 0 ]);
	}

	describe(name, times)
	{
		const share = side => `${showTime(times[side])} (${
			(100 * times[side] / this.root.times[side]).toFixed(1)}%)`;

		return this.pair ? `${name}: ${share(0)} in A, ${share(1)} in B`
						 : `${name}: ${share(0)}`;
	}

	colour(frame)
	{
		const [a, b] = frame.times;
		const noise = Math.sqrt(a * this.grains[0] + b * this.grains[1]);
		const strength = 0.15 + 0.75 * Math.abs(b - a) / Math.max(a, b);

		if (!this.pair)
			return frame.name.endsWith('(kernel)') ? '#f3d9a4' : '#bcdcf2';
		if (Math.abs(b - a) <= SURE * noise)
			return '#e3e5e8';
		return b > a ? `rgba(230, 126, 0, ${strength})`
					 : `rgba(60, 160, 225, ${strength})`;
	}

	drawFrame(frame, depth, left, width)
	{
		const text = this.describe(frame.name, frame.times);
		const tell = () => this.status.textContent = text;
		const button = element('button', this.frames, {
			textContent : width >= NAMED_FROM ? frame.name : '',
			title : text,
			className : this.matches(frame) ? 'found' : '',
			tabIndex : width >= NAMED_FROM ? 0 : -1,
			onclick : () => this.zoom(frame),
			onmouseenter : tell,
			onfocus : tell
		});

		Object.assign(button.style, {
			top : `${depth * ROW_PIXELS}px`,
			left : `${100 * left}%`,
			width : `${100 * width}%`,
			background : this.colour(frame)
		});
		this.depth = Math.max(this.depth, depth + 1);
	}

	drawTree(frame, depth, left)
	{
		const width = frame.times[this.side] / this.focus.times[this.side];

		if (!(width >= THINNEST))
			return left + (width || 0);
		this.drawFrame(frame, depth, left, width);
		frame.callees.reduce(
			(edge, callee) => this.drawTree(callee, depth + 1, edge), left);
		return left + width;
	}

	draw()
	{
		const callers = [];

		for (let frame = this.focus.caller; frame; frame = frame.caller)
			callers.unshift(frame);
		this.frames.replaceChildren();
		this.depth = 0;
		callers.forEach((frame, depth) => this.drawFrame(frame, depth, 0, 1));
		this.drawTree(this.focus, callers.length, 0);
		this.frames.style.height = `${this.depth * ROW_PIXELS}px`;
		this.reset.disabled = this.focus === this.root;
		this.status.textContent =
			this.search.value.trim()
				? this.describe('Found', this.matchedTimes(this.root))
				: this.describe(this.focus.name, this.focus.times);
	}
}

for (const section of document.querySelectorAll('.flame'))
	new Graph(section);
