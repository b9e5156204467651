// The context of one session: how it grew, and what filled it at the end.

function contextSection() {
  const { context, grid, points } = data.session;
  const cards = [points?.length && contextChartCards(points), context && grid?.length && contextGridCard(context, grid)].flat().filter(Boolean);
  if (cards.length === 0) return null;
  return section('context', 'Context', h('div', { class: 'context-cards' }, cards));
}

// The last layer, what could not be attributed, is grey.
const contextLayerColor = (i) => seriesColor(i === data.session.layers.length - 1 ? 6 : i);
const compactionMark = (x, y) => svg('path', { class: 'mark-compaction', d: `M${x - 5},${y - 4}h10l-5,9z` });
const cacheMissMark = (x, y) => svg('circle', { class: 'mark-miss', cx: x, cy: y, r: 3.5 });

// chartKey is an entry of a legend whose sample is a shape, in a box of 16 by 12.
function chartKey(label, ...shapes) {
  return h('span', { class: 'chart-key' }, svg('svg', { width: 16, height: 12, 'aria-hidden': 'true' }, shapes), label);
}

// missesByPoint files each cache miss under its request or, where the points are
// a sample, under the next one drawn. A miss between two consecutive requests
// belongs to another branch.
function missesByPoint(points) {
  const found = new Map();
  for (const miss of data.cache.misses ?? []) {
    const i = points.findIndex((point) => point.line >= miss.line);
    if (i < 0) continue;
    const skipped = points[i].request - (points[i - 1]?.request ?? 0) > 1;
    if (points[i].line === miss.line || skipped) found.set(i, [...(found.get(i) ?? []), miss]);
  }
  return found;
}

function contextChartCards(points) {
  const misses = missesByPoint(points);
  const marked = [...misses.values()].flat().length;
  const requests = points.at(-1).request;
  const peak = Math.max(...points.map((point) => point.tokens));
  const size = data.session.context?.window;
  const limit = size && size <= peak * 2 ? size : null; // a far window would flatten the chart
  const layers = data.session.layers.map((label, index) => ({ label, index, color: contextLayerColor(index) }))
    .filter(({ index }) => points.some((point) => point.layers[index] > 0));
  const key = legend(layers);
  key.append(...[
    points.some((point) => point.compaction) && chartKey('Compaction', compactionMark(8, 6)),
    marked > 0 && chartKey('Cache miss', cacheMissMark(8, 6)),
  ].filter(Boolean));
  const notes = [
    'Choose a request to see what it added. Each total is measured; its split is an estimate scaled to those totals, so it can differ from the grid.',
    data.session.requestsElsewhere > 0 && `The chart follows the last branch, and leaves out ${fmt.plural(data.session.requestsElsewhere, 'request')} on others.`,
    requests + data.session.requestsElsewhere !== data.stats.requests && 'It draws the replies whose prompt was measured, whatever the filters, and no summary or cache refresh.',
    layers.some(({ label }) => label === 'Unattributed') && 'Unattributed is what the provider counted and nothing in the file accounts for, such as a prompt that was not recorded.',
    !size && 'The size of the window is unknown.',
    size && !limit && `The window, ${fmt.tokens(size)} tokens, is above the chart.`,
    points.length < requests && `${fmt.count(points.length)} of ${fmt.count(requests)} requests are drawn, the largest steps among them.`,
    marked < data.cache.missCount && `${fmt.count(marked)} of the file's ${fmt.plural(data.cache.missCount, 'cache miss', 'cache misses')} ${marked === 1 ? 'is' : 'are'} marked.`,
  ];
  const steps = largestSteps(points);
  const chart = contextChart({ points, layers, misses, peak, limit, steps: steps.slice(0, numberedSteps) });
  return [card('Over time', chart, key, muted(notes.filter(Boolean).join(' '))), requestDrawer(points, misses, chart), largestStepsCard(steps)];
}

// contextFrame is the chart's geometry. A point is a step that covers the
// requests since the point before, so that a lone request has a width too.
function contextFrame({ points, peak, limit }, width) {
  const frame = { width, height: width < 500 ? 260 : 380, left: 54, right: width - 8, top: 20 };
  const levels = ticks(Math.max(peak, limit ?? 0), 5);
  const bottom = frame.height - 38;
  const x = (request) => frame.left + (request / points.at(-1).request) * (frame.right - frame.left);
  return {
    ...frame, levels, bottom, x,
    y: (tokens) => bottom - (tokens / levels.at(-1)) * (bottom - frame.top),
    from: (i) => x(points[i - 1]?.request ?? 0),
    to: (i) => x(points[i].request),
    middle: (i) => x(((points[i - 1]?.request ?? 0) + points[i].request) / 2),
  };
}

function contextAxes(f, requests) {
  const numbers = ticks(requests, requests <= 10 ? requests : Math.min(requests, f.width / 70)).filter((n) => n > 1 && n <= requests && Number.isInteger(n));
  return [
    f.levels.map((level) => [
      svg('line', { class: 'grid', x1: f.left, x2: f.right, y1: f.y(level), y2: f.y(level) }),
      svg('text', { x: f.left - 6, y: f.y(level) + 4, 'text-anchor': 'end' }, fmt.tokens(level))]),
    [1, ...numbers].map((n) => svg('text', { x: f.x(n - 0.5), y: f.bottom + 15, 'text-anchor': f.x(n - 0.5) > f.width - 18 ? 'end' : 'middle' }, fmt.count(n))),
    svg('text', { x: (f.left + f.right) / 2, y: f.height - 4, 'text-anchor': 'middle' }, 'Request'),
    svg('text', { transform: `translate(10,${(f.top + f.bottom) / 2}) rotate(-90)`, 'text-anchor': 'middle' }, 'Tokens in context'),
  ];
}

// contextAreas paints running totals from the top layer down, each over the last.
function contextAreas(f, { points, layers }) {
  return layers.toReversed().map(({ index, color }) => {
    const steps = points.map((point, i) => {
      const total = point.layers.slice(0, index + 1).reduce((a, b) => a + b, 0);
      return `V${f.y(total).toFixed(1)}H${f.to(i).toFixed(1)}`;
    });
    return svg('path', { d: `M${f.left},${f.bottom}${steps.join('')}V${f.bottom}z`, style: { fill: color } });
  });
}

function contextMarks(f, { points, misses, limit }) {
  const severalModels = points.some((point) => point.model !== points[0].model);
  return [
    limit && [
      svg('line', { class: 'context-limit', x1: f.left, x2: f.right, y1: f.y(limit), y2: f.y(limit) }),
      svg('text', { x: f.left + 4, y: f.y(limit) - 5 }, `${severalModels ? "Last model's window" : 'Window'} ${fmt.tokens(limit)}`)],
    points.map((point, i) => point.compaction > 0 && [
      svg('line', { class: 'context-cut', x1: f.from(i), x2: f.from(i), y1: f.top - 6, y2: f.bottom }),
      compactionMark(f.from(i), f.top - 9)]),
    [...misses.keys()].map((i) => cacheMissMark(f.middle(i), f.y(points[i].tokens))),
  ];
}

// stepMarks places a numbered mark by each of the largest steps, clear of those before it.
function stepMarks(f, { points, steps }) {
  const marks = [];
  for (const point of steps) {
    const i = points.indexOf(point);
    const [footX, footY] = [f.middle(i), f.y(point.tokens)];
    const spots = [-20, -42, 24, 46].flatMap((dy) => [0, -22, 22].map((dx) => (
      { x: Math.max(f.left + 10, Math.min(footX + dx, f.right - 10)), y: Math.max(10, footY + dy) })));
    const spot = spots.find(({ x, y }) => marks.every((m) => Math.hypot(m.x - x, m.y - y) >= 21)) ?? spots[0];
    marks.push({ i, footX, footY, ...spot });
  }
  return marks;
}

function drawStepMarks(marks) {
  return svg('g', { class: 'mark-step' }, marks.map((m) => svg('line', { x1: m.footX, y1: m.footY, x2: m.x, y2: m.y })),
    marks.map(({ x, y }, rank) => [svg('circle', { cx: x, cy: y, r: 9 }), svg('text', { x, y: y + 4 }, rank + 1)]));
}

function contextPointText({ points, layers, misses }, i) {
  const point = points[i];
  return [
    `Request ${fmt.count(point.request)}: ${fmt.count(point.tokens)} tokens${point.request > 1 ? ` (${fmt.change(point.change)})` : ''}`,
    [point.model, point.timestamp && fmt.time(point.timestamp), `line ${point.line}`].filter(Boolean).join(' · '),
    ...layers.toReversed().map(({ label, index }) => point.layers[index] > 0 && `${label}: ~${fmt.tokens(point.layers[index])}`),
    point.compaction && '▼ First request after a compaction',
    ...(misses.get(i) ?? []).map((miss) => `○ Cache miss at line ${miss.line} (${cacheMissCauses(miss)})`),
  ].filter(Boolean).join('\n');
}

// contextChart draws the points. The result's mark(i) shows which one is open, and its
// isChoosing is set from a choice made on the chart until that request has opened.
function contextChart(chart) {
  const { points } = chart;
  const cursor = svg('line', { class: 'chart-cursor', visibility: 'hidden' });
  const openLine = svg('line', { class: 'context-open', visibility: 'hidden' });
  let frame, marks;
  let [current, opened] = [-1, -1];
  let isTouch = false;
  const box = responsive((width) => {
    frame = contextFrame(chart, width);
    marks = stepMarks(frame, chart);
    stand(openLine, opened);
    return svg('svg', { width, height: frame.height, 'aria-hidden': 'true' },
      contextAxes(frame, points.at(-1).request), contextAreas(frame, chart), cursor, openLine, contextMarks(frame, chart), drawStepMarks(marks));
  });

  // stand puts an upright line at a point, or hides it for -1.
  function stand(line, i) {
    if (i < 0 || !frame) line.setAttribute('visibility', 'hidden');
    else fill(line, { x1: frame.middle(i), x2: frame.middle(i), y1: frame.top, y2: frame.bottom, visibility: 'visible' }, []);
  }

  function select(i, y) {
    current = Math.max(0, Math.min(i, points.length - 1));
    const corner = box.getBoundingClientRect();
    stand(cursor, current);
    tooltip.show(contextPointText(chart, current), corner.left + frame.middle(current), y ?? corner.top + frame.top);
  }

  // pointAt prefers a large step, by its mark or by a near miss: it may be under a pixel wide.
  function pointAt(event) {
    const corner = box.getBoundingClientRect();
    const [x, y] = [Math.min(event.clientX - corner.left, frame.right - 0.01), event.clientY - corner.top];
    const nearest = (distance, reach) => marks.filter((m) => distance(m) <= reach).sort((a, b) => distance(a) - distance(b))[0];
    const mark = nearest((m) => Math.hypot(m.x - x, m.y - y), isTouch ? 18 : 11) ?? nearest((m) => Math.abs(m.footX - x), isTouch ? 5 : 2);
    return mark?.i ?? points.findIndex((_, i) => frame.to(i) >= x);
  }

  function onPointer(event) {
    isTouch = event.pointerType !== 'mouse';
    if (!frame) return;
    select(pointAt(event), isTouch ? null : event.clientY);
    if (isTouch) tooltip.pin();
  }

  function choose() {
    if (current < 0) return;
    box.isChoosing = true;
    address.go({ request: points[current].request });
  }

  function onKey(event) {
    if (!frame || event.altKey || event.metaKey) return;
    if (event.key === 'Enter') {
      if (current < 0) select(marks[0]?.i ?? 0);
      return choose();
    }
    const step = event.shiftKey ? 10 : 1;
    const next = { ArrowLeft: current - step, ArrowRight: current + step, Home: 0, End: points.length }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    select(next);
  }

  function leave() {
    stand(cursor, -1);
    tooltip.hide();
  }

  box.mark = (i) => {
    opened = i;
    if (i >= 0) current = i;
    else leave();
    stand(openLine, i);
  };
  return fill(box, {
    id: 'context-chart', class: 'session-chart', tabindex: 0, role: 'application',
    'aria-label': `Context by request, peaking at ${fmt.count(chart.peak)} tokens. The left and right arrows step through the requests, and Enter opens one.`,
    onpointermove: onPointer, onpointerdown: onPointer, onclick: choose, onkeydown: onKey,
    onpointerleave: () => isTouch || leave(), onpointercancel: leave, onblur: leave,
  }, []);
}

// The letters are those of `piscope context`; the numbers are series colours.
const contextGlyphs = new Map([
  ['system', ['S', 0]], ['tools', ['T', 4]], ['mcp', ['P', 3]], ['memory', ['F', 5]], ['skills', ['K', 1]],
  ['messages', ['M', 2]], ['unattributed', ['U', 6]], ['free', ['·']], ['buffer', ['×']],
]);

// contextTabs is the tab of the State panel that lists each category.
const contextTabs = new Map([['system', 'prompt'], ['tools', 'tools'], ['mcp', 'tools'], ['memory', 'tools'], ['skills', 'tools'], ['messages', 'context']]);

// contextSlices is every part of the window, each with a letter of its own.
function contextSlices(context) {
  const taken = new Set([...contextGlyphs.values()].map(([letter]) => letter));
  return [
    ...context.categories,
    { id: 'unattributed', label: 'Unattributed', tokens: context.unattributed },
    context.free != null && { id: 'free', label: 'Free space', tokens: context.free },
    context.window && context.buffer != null && { id: 'buffer', label: 'Autocompact buffer', tokens: context.buffer },
  ].filter(Boolean).map((slice, i) => {
    const spare = `${slice.label.toUpperCase()}ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789`.match(/[A-Z0-9]/g).find((c) => !taken.has(c));
    const [letter, color] = contextGlyphs.get(slice.id) ?? [spare ?? '#', i % 6];
    taken.add(letter);
    return { ...slice, letter, color, place: contextTabs.has(slice.id) && { state: contextTabs.get(slice.id) } };
  });
}

function contextCell({ label, letter, color, place }) {
  const style = color == null ? {} : { background: `color-mix(in srgb, ${seriesColor(color)} 45%, var(--panel))` };
  const href = place && address.href(place); // the table has the same links for a keyboard
  return h(href ? 'a' : 'span', { class: color == null ? 'context-cell empty' : 'context-cell', title: label, style, href, tabindex: href && -1 }, letter);
}

function contextGridCard(context, grid) {
  const slices = contextSlices(context);
  const byId = new Map(slices.map((slice) => [slice.id, slice]));
  const missing = slices.filter((slice) => slice.tokens == null).map((slice) => slice.label);
  const total = h('strong', null, `${context.estimated ? '~' : ''}${fmt.tokens(context.total)}`);
  const cells = h('div', {
    id: 'context-grid', class: 'context-grid', role: 'img', 'aria-label': 'The context as a grid. The table that follows gives its figures.',
    style: { gridTemplateColumns: `repeat(${grid[0].length}, minmax(0, 1fr))` },
  }, grid.flat().map((id) => contextCell(byId.get(id))));
  const key = table([
    { title: 'Category', wide: true, cell: (slice) => [contextCell({ ...slice, place: null }), slice.place ? link(slice.place, slice.label) : slice.label] },
    { title: 'Tokens', number: true, cell: (slice) => (slice.id === 'buffer' ? '' : '~') + fmt.tokens(slice.tokens) },
    { title: context.window ? 'Window' : 'Share', number: true, cell: (slice) => fmt.percent(slice.tokens / (context.window || context.total)) },
  ], slices.filter((slice) => slice.tokens > 0), { top: slices.length })[0];
  const last = data.session.points?.at(-1);
  const notes = [
    last && last.tokens !== context.total && `The chart ends at ${fmt.tokens(last.tokens)}, before the last reply and what followed it.`,
    context.unattributed > 0 && `Unattributed is what the total has beyond these estimates${missing.length > 0 ? `, with what was not recorded: ${missing.join(', ')}` : ''}.`,
    !(context.unattributed > 0) && missing.length > 0 && `Not recorded: ${missing.join(', ')}.`,
  ].filter(Boolean);
  const box = card('At the end',
    h('p', null, total, context.window ? ` of ${fmt.tokens(context.window)} tokens (${fmt.percent(context.used)})` : ' tokens; the size of the window is unknown'),
    cells, key, notes.length > 0 && muted(notes.join(' ')));
  box.classList.add('context-end');
  return box;
}
