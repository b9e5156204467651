// The sessions behind a figure of the spend chart, in a card below it. The place is #day=2026-07-04
// (with &until= for a longer period), #model= or #workspace=, or a day with one of those.
// #every=model lists the models.

const spendKeys = ['day', 'until', 'model', 'workspace', 'every'];

// spendLink is only text in a report that has no chart.
const spendLink = (place, text) => (data.history.byModel?.some(spendIsDated) ? link(place, text) : text);

// spendParts splits rows into one for each session; its index is -1 for those that the report lacks.
const spendParts = (rows) => (rows ?? []).flatMap(({ day, key, sessions }) => sessions.map(([session, cost, tokens]) => ({ day, key, session, cost, tokens })));

// spendSums adds rows up by a key, the dearest first.
function spendSums(rows, keyOf) {
  const sums = new Map();
  for (const row of rows) sums.set(keyOf(row), spendAdd(sums.get(keyOf(row)) ?? { key: keyOf(row), ...spendZero() }, row));
  return [...sums.values()].sort((a, b) => b.cost - a.cost || b.tokens - a.tokens);
}

function spendColumns(sums) {
  const measure = sums.some((sum) => sum.cost > 0) ? 'cost' : 'tokens';
  return [
    figureColumn('Cost', (sum) => sum.cost, (_, sum) => spendAmount(sum, 'cost')), barColumn(sums, (sum) => sum[measure]),
    figureColumn('Tokens', (sum) => sum.tokens, fmt.tokens),
  ];
}

function spendSessionsTable(sums) {
  const rows = data.history.sessions.rows;
  const workspaces = historyWorkspaces(rows);
  const workspace = (sum) => rows[sum.key]?.workspace;
  return table([
    { ...nameColumn('Session', (sum) => rows[sum.key]?.ref), cell: (sum) => (sum.key < 0 ? 'Older sessions, not in this report' : historySessionLink(rows[sum.key])) },
    ...spendColumns(sums),
    { title: 'Workspace', sort: workspace, cell: (sum) => sum.key >= 0 && historyLastPart(workspace(sum), workspaces.get(workspace(sum))) },
  ], sums, { sorted: 1 });
}

function spendBehind({ day, until, model, workspace, every }, close) {
  const { byModel, byWorkspace } = data.history;
  const inPeriod = (row) => !day || row.day === day || (spendIsDated(row) && row.day > day && row.day <= until);
  const [noun, key] = model ? ['model', model] : ['workspace', workspace];
  const rowsBy = (by) => (by === 'model' ? byModel : byWorkspace).filter(inPeriod);
  const rows = rowsBy(noun).filter((row) => !key || row.key === key);
  const total = rows.reduce(spendAdd, spendZero());
  const period = day && (until ? `${day} to ${until}` : day);
  const head = (title) => h('div', { class: 'behind-head' }, h('h3', null, title), h('button', { type: 'button', id: 'behind-close', onclick: close }, 'Close'));
  if (every) {
    const by = every === 'model' ? 'model' : 'workspace';
    const sums = spendSums(rowsBy(by), (row) => row.key);
    return [head(`Every ${by}`), table([
      { ...nameColumn(by === 'model' ? 'Model' : 'Workspace', (sum) => sum.key), cell: (sum) => link({ [by]: sum.key }, spendLabel(sum.key)) }, ...spendColumns(sums),
    ], sums, { top: 20, sorted: 1 })];
  }
  const title = dottedText(key && spendLabel(key), period);
  if (rows.length === 0) return [head(title), muted('This report has no spend there.')];
  const sessions = spendSums(spendParts(rows), (part) => part.session);
  const held = sessions.filter((sum) => sum.key >= 0).length;
  const split = (label, sums, place) => sums.length > 0 && [label, h('div', { class: 'legend' }, sums.map((sum) =>
    h('span', null, link(place(sum.key), spendLabel(sum.key)), ' ', spendAmount(sum, data.stats.cost > 0 ? 'cost' : 'tokens'))))];
  const splitBy = (label, by) => split(label, spendSums(rowsBy(by), (row) => row.key), (name) => ({ day, until, [by]: name }));
  const days = spendSums(rows, (row) => row.day).sort((a, b) => a.key.localeCompare(b.key));
  return [
    head([title, ': ', h('strong', null, spendAmount(total, 'cost')), ` and ${fmt.tokens(total.tokens)} tokens in `,
      held < sessions.length && 'more than ', fmt.plural(held, 'session')]),
    day && factList([
      key && ['Wider', [link({ day, until }, `all of ${period}`), ' · ', link({ [noun]: key }, `every day of this ${noun}`)]],
      !key && splitBy('Models', 'model'), !key && splitBy('Workspaces', 'workspace'),
      until && days.length <= 31 && split('Days', days, (date) => ({ day: date, [noun]: key })),
    ]),
    spendSessionsTable(sessions),
    (day || model) && muted(`Each figure is only what the session spent ${[model && 'on this model', day && (until ? 'in this period' : 'on this day')].filter(Boolean).join(' ')}.`),
  ];
}

// spendPanel follows the address. It calls mark(place) with what it shows.
function spendPanel(mark) {
  const panel = h('div', { class: 'card', id: 'behind', hidden: true, role: 'region', 'aria-label': 'Sessions behind the figure' });
  let shown = '';
  let isQuiet = false;
  let isCovered = false;

  function follow() {
    const all = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    const [wasCovered, wasQuiet] = [isCovered, isQuiet];
    [isCovered, isQuiet] = [Boolean(all.session), false];
    if (isCovered) return; // the card waits beneath the session's sheet
    const place = Object.fromEntries(spendKeys.map((key) => [key, all[key]]));
    const next = address.href(place);
    if (next === shown && wasCovered) return;
    panel.hidden = !(place.day || place.model || place.workspace || place.every);
    if (next !== shown) panel.replaceChildren(...(panel.hidden ? [] : [spendBehind(place, close)].flat(Infinity).filter(Boolean)));
    shown = next;
    mark(place);
    if (panel.hidden) {
      document.getElementById(location.hash.slice(1))?.scrollIntoView(); // which has just moved up
    } else if (!wasQuiet) {
      reveal(panel);
    } else {
      scrollBy(0, Math.max(0, panel.getBoundingClientRect().top + 140 - innerHeight));
    }
  }

  function close() {
    history.pushState(null, '', '#');
    follow();
    document.getElementById('spend-chart')?.focus();
  }

  // One watcher for all keys: a card with two of them would otherwise be drawn twice.
  let isDue = false;
  const soon = () => { if (!isDue) queueMicrotask(() => { isDue = false; follow(); }); isDue = true; };
  for (const key of [...spendKeys, 'session']) address.on(key, soon, soon);

  // open leaves the chart in view and in focus, so that the reader can go on to the next bar.
  panel.open = (place) => { isQuiet = true; address.go(place); };
  return panel;
}
