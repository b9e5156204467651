// Spend over time, as stacked bars. A day arrives as a date in the report's own
// zone, so the arithmetic on it is done in UTC, where every day is as long.

const spendIsoDay = (date) => date.toISOString().slice(0, 10);

// From finest to coarsest. `start` moves a date to the first day of its period,
// `next` moves it on by one period, and `days` is about its length.
const spendUnits = [
  { name: 'day', days: 1, length: 10, start() {}, next: (d) => d.setUTCDate(d.getUTCDate() + 1) },
  { name: 'week', days: 7, length: 10, start: (d) => d.setUTCDate(d.getUTCDate() - ((d.getUTCDay() + 6) % 7)), next: (d) => d.setUTCDate(d.getUTCDate() + 7) },
  { name: 'month', days: 30, length: 7, start: (d) => d.setUTCDate(1), next: (d) => d.setUTCMonth(d.getUTCMonth() + 1) },
  { name: 'year', days: 365, length: 4, start: (d) => d.setUTCMonth(0, 1), next: (d) => d.setUTCFullYear(d.getUTCFullYear() + 1) },
];

// spendPlot sums dated rows by period and series, in the finest unit that needs at most so many bars.
// Periods with no spend are kept, and keys past the sixth are folded into one series.
function spendPlot(rows, measure, noun, mostBars) {
  const ranked = spendSums(rows, noun, measure).map(({ key }) => key);
  const seriesOf = new Map(ranked.map((key, i) => [key, Math.min(i, 6)]));
  const series = ranked.slice(0, 7).map((key, i) => (i < 6 ? { key, label: spendLabel(key) } : { label: fmt.plural(ranked.length - 6, `other ${noun}`) }));
  const split = (some) => series.map((_, i) => spendSum(some.filter((row) => seriesOf.get(row[noun]) === i)));
  const days = rows.map((row) => row.day).sort();
  const [first, last] = [new Date(days[0]), new Date(days.at(-1))];
  const unit = spendUnits.find(({ days, name }) => (last - first) / 86400e3 / days < mostBars || name === 'year');
  const byStart = Map.groupBy(rows, (row) => ((date) => (unit.start(date), spendIsoDay(date)))(new Date(row.day)));
  const periods = [];
  for (unit.start(first); first <= last;) {
    const [day, some] = [spendIsoDay(first), byStart.get(spendIsoDay(first)) ?? []];
    unit.next(first);
    const place = { section: 'spend', since: [day, days[0]].sort()[1], until: [spendIsoDay(new Date(first - 86400e3)), days.at(-1)].sort()[0] };
    periods.push({ label: day.slice(0, unit.length), place, total: spendSum(some), parts: split(some) });
  }
  return { measure, series, totals: split(rows), unit: unit.name, periods, title: `${measure === 'cost' ? 'Cost' : 'Tokens'} per ${unit.name}, by ${noun}` };
}

function spendTooltip({ unit, series, measure }, period) {
  const when = unit === 'week' ? `Week of ${period.label}` : period.label;
  const lines = period.parts.flatMap((part, i) => (part.tokens > 0 || part.cost > 0 ? `${series[i].label}: ${spendAmount(part, measure)}` : []));
  return [`${when}: ${lines.length > 0 ? spendAmount(period.total, measure) : 'no spend'}`, ...lines].join('\n');
}

// spendFrame holds the scales of a plot drawn at a width, in pixels.
function spendFrame({ periods, measure }, width) {
  const most = Math.max(...periods.map((p) => p.total[measure]));
  const marks = ticks(measure === 'tokens' ? Math.max(most, 4) : most);
  const digits = (String(Number(marks[1].toFixed(8))).split('.')[1] ?? '').length;
  const places = digits && Math.max(digits, 2);
  const labels = marks.map((n) => (measure === 'tokens' ? fmt.tokens(n) : fmt.dollars(n, places)));
  const [left, top, bottom] = [30 + 6.5 * Math.max(...labels.map((label) => label.length)), 10, width < 600 ? 190 : 250];
  const slot = (width - left) / periods.length;
  return { width, left, top, bottom, slot, marks, labels, x: (i) => left + (i + 0.5) * slot, y: (n) => bottom - (n / marks.at(-1)) * (bottom - top) };
}

function spendAxes({ periods, measure, unit }, { width, left, top, bottom, slot, marks, labels, x, y }) {
  const labelWidth = 72;
  const every = Math.ceil((labelWidth + 16) / slot);
  return [
    marks.map((n, i) => [svg('line', { class: 'grid', x1: left, x2: width, y1: y(n), y2: y(n) }),
      svg('text', { x: left - 6, y: y(n) + 4, 'text-anchor': 'end' }, labels[i])]),
    periods.map((period, i) => i % every === 0 && x(i) + labelWidth / 2 <= width && [
      svg('line', { class: 'grid', x1: x(i), x2: x(i), y1: bottom, y2: bottom + 5 }),
      svg('text', { x: x(i), y: bottom + 18, 'text-anchor': 'middle' }, period.label)]),
    svg('text', { transform: `translate(11 ${(top + bottom) / 2}) rotate(-90)`, 'text-anchor': 'middle' }, measure === 'cost' ? 'Cost (USD)' : 'Tokens'),
    svg('text', { x: (left + width) / 2, y: bottom + 37, 'text-anchor': 'middle' }, { day: 'Day', week: 'Week, from Monday', month: 'Month', year: 'Year' }[unit]),
  ];
}

function spendBars({ periods, measure }, { slot, x, y }) {
  const width = Math.min(slot * 0.78, 64);
  return periods.map((period, i) => {
    let sum = 0;
    return period.parts.map(({ [measure]: value }, s) => {
      sum += value;
      return value > 0 && svg('rect', { class: 'spend-bar', x: x(i) - width / 2, width, y: y(sum), height: y(0) - y(value), style: { fill: seriesColor(s) } });
    });
  });
}

// spendChart narrows the scope to the bar that the reader picks. A finger cannot hover, so its first tap only reads the bar.
function spendChart(plot, width) {
  const frame = spendFrame(plot, width);
  const last = plot.periods.length - 1;
  const cursor = svg('rect', { class: 'spend-cursor', y: frame.top, width: frame.slot, height: frame.bottom - frame.top, visibility: 'hidden' });
  let [at, tapped, isTouch] = [last, -1, false];

  function point(i) {
    at = Math.max(0, Math.min(i, last));
    fill(cursor, { x: frame.x(at) - frame.slot / 2, visibility: 'visible' }, []);
    const box = chart.getBoundingClientRect();
    const text = spendTooltip(plot, plot.periods[at]) + (isTouch ? `\nTap again for this ${plot.unit} alone.` : '');
    if (width >= 600) return tooltip.show(text, box.left + frame.x(at), box.top + frame.top);
    tooltip.show(text, box.left, 0);
    tooltip.element.style.top = `${box.bottom + tooltip.element.offsetHeight < innerHeight ? box.bottom : box.top - tooltip.element.offsetHeight}px`;
  }
  function leave() {
    cursor.setAttribute('visibility', 'hidden');
    tooltip.hide();
  }
  function pick() {
    leave();
    address.go(plot.periods[at].place, chart.parentElement);
  }
  function onkeydown(event) {
    if (event.key === 'Enter') pick();
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    point(to);
  }
  const follow = (event) => point(Math.floor((event.clientX - chart.getBoundingClientRect().left - frame.left) / frame.slot));

  // The box takes the focus: a focus listener would make the SVG a tab stop too.
  const chart = h('div', {
    id: 'spend-chart', tabindex: 0, role: 'img', 'aria-label': `${plot.title}. Arrow keys read each ${plot.unit}, and Enter narrows the page to it.`,
    onpointermove: follow, onpointerdown: (event) => { isTouch = event.pointerType === 'touch'; }, onpointerleave: () => isTouch || leave(),
    onfocus: () => point(at), onblur: leave, onkeydown, onclick(event) { follow(event); if (isTouch && tapped !== at) tapped = at; else pick(); },
  }, svg('svg', { width, height: frame.bottom + 42 }, cursor, spendAxes(plot, frame), spendBars(plot, frame)));
  return chart;
}

function spendTable({ periods, series, measure, unit }) {
  const column = (title, sumOf) => figureColumn(title, (p) => sumOf(p)[measure], (_, p) => spendAmount(sumOf(p), measure));
  return table([
    { ...nameColumn(unit[0].toUpperCase() + unit.slice(1), (p) => p.label, false), cell: (p) => link(p.place, p.label) }, column('Total', (p) => p.total),
    ...series.map(({ label }, i) => column(label, (p) => p.parts[i])),
  ], periods.toReversed(), { top: 15, sorted: 0 });
}

// spendSwitch is a row of buttons that set a key of the address. The first is pressed until then.
function spendSwitch(label, key, choices) {
  const buttons = choices.map((choice) => h('button', { type: 'button', value: choice, onclick: () => address.set(key, choice) }, choice[0].toUpperCase() + choice.slice(1)));
  const chosen = () => choices.find((choice) => choice === address.get(key)) ?? choices[0];
  address.keep(key, () => buttons.forEach((button) => button.setAttribute('aria-pressed', button.value === chosen())));
  return Object.assign(h('div', { class: 'spend-switch', role: 'group', 'aria-label': label }, buttons), { chosen });
}

function spendSection() {
  if (spendOf(historySlices()).length === 0) return null;
  const switches = [spendSwitch('Measure', 'measure', data.stats.cost > 0 ? ['cost', 'tokens'] : ['tokens', 'cost']), spendSwitch('Split by', 'split', ['model', 'workspace'])];
  const [title, key, figures, splits] = [h('h3'), h('div', { class: 'spend-figures' }), h('div', { class: 'spend-figures' }), h('div', { class: 'columns' })];
  let [rows, narrowed] = [[], null];
  const chart = responsive((width) => {
    const [[measure, noun], dated, undated] = [switches.map((s) => s.chosen()), rows.filter((row) => row.day), spendSum(rows.filter((row) => !row.day))];
    // A finger needs a bar of some 20 pixels.
    const plot = dated.length > 0 && spendPlot(dated, measure, noun, width < 600 ? (width - 60) / 21 : 92);
    title.textContent = dottedText(plot.title, narrowed && scopeWords(narrowed));
    key.replaceChildren(legend((plot.series ?? []).map((s, i) => ({ label: [s.key ? spendName(noun, s.key) : s.label, ' ', h('strong', null, spendAmount(plot.totals[i], measure))], color: seriesColor(i) }))),
      undated.requests > 0 ? muted(`${spendAmount(undated)} (${fmt.tokens(undated.tokens)} tokens) has no date and is not drawn.`) : '');
    figures.replaceChildren(...(plot ? spendTable(plot) : []));
    return plot ? spendChart(plot, width) : muted('There is no dated spend in this scope.');
  });
  chart.tabIndex = -1;
  const redraw = () => chart.hasChildNodes() && chart.redraw();
  const split = (noun, name) => fill(card(`By ${noun}`, table([{ ...nameColumn(name, (sum) => sum.key), cell: (sum) => spendName(noun, sum.key) }, ...spendColumns()],
    spendSums(rows, noun), { top: 6, sorted: 1, wraps: false })), { id: `by-${noun}` }, []);
  address.keep(['measure', 'split'], redraw);
  onScope((slices, scope) => {
    [rows, narrowed] = [spendOf(slices), scope];
    splits.replaceChildren(split('model', 'Model'), split('workspace', 'Workspace'));
    redraw();
  });
  return section('spend', 'Over time', card(null, h('div', { class: 'controls spend-head' }, title, switches), chart, key, disclosure('The same figures as a table', false, figures)), splits);
}
