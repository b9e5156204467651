// Spend over time, as stacked bars. A day arrives as a date in the report's own
// zone, so the arithmetic on it is done in UTC, where every day is as long.

const spendIsoDay = (date) => date.toISOString().slice(0, 10);

// From finest to coarsest. `start` moves a date to the first day of its period,
// `next` moves it on by one period, and `upTo` is the longest range, in days.
const spendUnits = [
  { name: 'day', upTo: 92, length: 10, start() {}, next: (d) => d.setUTCDate(d.getUTCDate() + 1) },
  { name: 'week', upTo: 550, length: 10, start: (d) => d.setUTCDate(d.getUTCDate() - ((d.getUTCDay() + 6) % 7)), next: (d) => d.setUTCDate(d.getUTCDate() + 7) },
  { name: 'month', upTo: 2200, length: 7, start: (d) => d.setUTCDate(1), next: (d) => d.setUTCMonth(d.getUTCMonth() + 1) },
  { name: 'year', upTo: Infinity, length: 4, start: (d) => d.setUTCMonth(0, 1), next: (d) => d.setUTCFullYear(d.getUTCFullYear() + 1) },
];

const spendIsDated = (row) => /^\d{4}-\d\d-\d\d$/.test(row.day);
const spendZero = () => ({ cost: 0, tokens: 0 });

function spendAdd(sum, row) {
  sum.cost += row.cost;
  sum.tokens += row.tokens;
  return sum;
}

// spendAmount is unknown for tokens that cost nothing in a history with unpriced ones.
function spendAmount(sum, measure) {
  if (measure === 'tokens') return fmt.tokens(sum.tokens);
  return sum.cost === 0 && sum.tokens > 0 && data.stats.unpricedTokens > 0 ? '?' : fmt.cost(sum.cost);
}

// spendLabel rewords Pi's key for spend with no model, which would pass for a provider's model.
function spendLabel(key) {
  return key === 'Tools/summaries' ? '(no model)' : key;
}

// spendSeries ranks the keys, and folds those past the sixth into one series.
function spendSeries(rows, measure, noun) {
  const totals = new Map();
  for (const row of rows) totals.set(row.key, spendAdd(totals.get(row.key) ?? spendZero(), row));
  const ranked = [...totals].sort(([, a], [, b]) => b[measure] - a[measure] || b.tokens - a.tokens);
  const series = ranked.slice(0, 6).map(([key, total]) => ({ label: spendLabel(key), total, place: { [noun]: key } }));
  const rest = ranked.slice(6);
  if (rest.length > 0) series.push({ label: fmt.plural(rest.length, `other ${noun}`), place: { every: noun }, total: rest.map(([, total]) => total).reduce(spendAdd, spendZero()) });
  return { series, indexOf: new Map(ranked.map(([key], i) => [key, Math.min(i, 6)])) };
}

// spendPlot sums dated rows by period and series. Periods with no spend are kept.
function spendPlot(rows, measure, noun) {
  const { series, indexOf } = spendSeries(rows, measure, noun);
  const days = rows.map((row) => row.day).sort();
  const [first, last] = [new Date(days[0]), new Date(days.at(-1))];
  const unit = spendUnits.find(({ upTo }) => (last - first) / 86400e3 < upTo);
  const periods = new Map();
  for (unit.start(first); first <= last; unit.next(first)) {
    const [day, end] = [spendIsoDay(first), new Date(first)];
    unit.next(end);
    const place = { day, until: unit.name === 'day' ? null : spendIsoDay(new Date(end - 86400e3)) };
    periods.set(day, { label: day.slice(0, unit.length), place, total: spendZero(), parts: series.map(spendZero) });
  }
  for (const row of rows) {
    const date = new Date(row.day);
    unit.start(date);
    const period = periods.get(spendIsoDay(date));
    spendAdd(period.total, row);
    spendAdd(period.parts[indexOf.get(row.key)], row);
  }
  return { measure, series, unit: unit.name, periods: [...periods.values()], title: `${measure === 'cost' ? 'Cost' : 'Tokens'} per ${unit.name}, by ${noun}` };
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

// spendChart calls open(place) for the bar that the reader picks. Its mark(place) frames that of a place.
function spendChart(plot, width, open) {
  const frame = spendFrame(plot, width);
  const last = plot.periods.length - 1;
  const cursor = svg('rect', { class: 'spend-cursor', y: frame.top, width: frame.slot, height: frame.bottom - frame.top, visibility: 'hidden' });
  const chosen = svg('rect', { class: 'spend-chosen', y: frame.top, width: frame.slot, height: frame.bottom - frame.top, visibility: 'hidden' });
  let at = last;

  function mark({ day }) {
    const i = plot.periods.findIndex(({ place }) => place.day <= day && day <= (place.until ?? place.day));
    if (i >= 0) at = i;
    fill(chosen, { x: frame.x(at) - frame.slot / 2, visibility: i < 0 ? 'hidden' : 'visible' }, []);
  }
  // The card that opens can scroll the page, which hides the tooltip.
  function pick() {
    open(plot.periods[at].place);
    addEventListener('hashchange', () => requestAnimationFrame(() => requestAnimationFrame(() => chart.matches(':focus') && point(at))), { once: true });
  }
  function point(i) {
    at = Math.max(0, Math.min(i, last));
    fill(cursor, { x: frame.x(at) - frame.slot / 2, visibility: 'visible' }, []);
    const box = chart.getBoundingClientRect();
    tooltip.show(spendTooltip(plot, plot.periods[at]), box.left + frame.x(at), box.top + frame.top);
  }
  function leave() {
    cursor.setAttribute('visibility', 'hidden');
    tooltip.hide();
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
    id: 'spend-chart', tabindex: 0, role: 'img', 'aria-label': `${plot.title}. Arrow keys read each ${plot.unit}, and Enter opens its sessions.`,
    onpointermove: follow, onpointerdown: follow, onpointerleave: (event) => event.pointerType === 'touch' || leave(),
    onfocus: () => point(at), onblur: leave, onkeydown, onclick(event) { follow(event); pick(); },
  }, svg('svg', { width, height: frame.bottom + 42 }, cursor, chosen, spendAxes(plot, frame), spendBars(plot, frame)));
  return Object.assign(chart, { mark });
}

function spendTable({ periods, series, measure, unit }) {
  const column = (title, sumOf) => figureColumn(title, (p) => sumOf(p)[measure], (_, p) => spendAmount(sumOf(p), measure));
  return table([
    { ...nameColumn(unit[0].toUpperCase() + unit.slice(1), (p) => p.label, false), cell: (p) => link(p.place, p.label) }, column('Total', (p) => p.total),
    ...series.map(({ label }, i) => column(label, (p) => p.parts[i])),
  ], periods.toReversed(), { top: 15, sorted: 0 });
}

// spendSwitch is a row of buttons, of which one is pressed.
function spendSwitch(label, choices, chosen, choose) {
  const buttons = choices.map((choice) => h('button', {
    type: 'button', value: choice, 'aria-pressed': String(choice === chosen),
    onclick() {
      buttons.forEach((button) => button.setAttribute('aria-pressed', button.value === choice));
      choose(choice);
    },
  }, choice[0].toUpperCase() + choice.slice(1)));
  return h('div', { class: 'spend-switch', role: 'group', 'aria-label': label }, buttons);
}

function spendSection() {
  const rows = { model: data.history.byModel, workspace: data.history.byWorkspace };
  if (!rows.model?.some(spendIsDated)) return null;
  const undated = rows.model.filter((row) => !spendIsDated(row)).reduce(spendAdd, spendZero());
  const chosen = { noun: 'model', measure: data.stats.cost > 0 ? 'cost' : 'tokens', ...forThisReport.get('spend') };
  const [title, key, figures] = [h('h3'), h('div'), h('div', { class: 'spend-figures' })];
  let plot;
  let opened = {};
  const panel = spendPanel((place) => { opened = place; chart.firstChild?.mark(place); });
  const chart = responsive((width) => {
    const drawn = spendChart(plot, width, panel.open);
    drawn.mark(opened);
    return drawn;
  });

  function show(change) {
    const { noun, measure } = Object.assign(chosen, change);
    forThisReport.set('spend', chosen);
    plot = spendPlot(rows[noun].filter(spendIsDated), measure, noun);
    title.textContent = plot.title;
    key.replaceChildren(legend(plot.series.map(({ label, total, place }, i) => ({ label: [link(place, label), ' ', h('strong', null, spendAmount(total, measure))], color: seriesColor(i) }))));
    figures.replaceChildren(...spendTable(plot));
    if (chart.hasChildNodes()) chart.redraw();
  }

  show();
  return section('spend', 'Over time', card(null,
    h('div', { class: 'controls spend-head' }, title,
      spendSwitch('Measure', ['cost', 'tokens'], chosen.measure, (measure) => show({ measure })),
      spendSwitch('Split by', ['model', 'workspace'], chosen.noun, (noun) => show({ noun }))),
    chart, key,
    (undated.tokens > 0 || undated.cost > 0) && muted(
      link({ day: rows.model.find((row) => !spendIsDated(row)).day }, spendAmount(undated, 'cost')), ` (${fmt.tokens(undated.tokens)} tokens) has no date and is not drawn.`),
    disclosure('The same figures as a table', false, figures)), panel);
}
