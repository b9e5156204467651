// The findings that both kinds of page show. Each ...Section function returns a
// section, or null when there is nothing to show.

// marked puts ~ or ≤ before a figure, unless the figure is unknown.
const marked = (mark, text) => (text === '?' ? text : mark + text);
const dottedText = (...parts) => parts.filter(Boolean).join(' · ');
const hasSpend = (s) => s.tokens.total > 0 || s.cost > 0;

// codeSpans sets the `quoted` commands of a sentence in code type.
const codeSpans = (text) => text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? h('code', null, part) : part));

// figureColumn is a sortable column of value(row), shown by format(value, row).
function figureColumn(title, value, format = fmt.count) {
  return { title, number: true, sort: value, cell: (row) => format(value(row), row) };
}

// nameColumn is a sortable column of text.
function nameColumn(title, value, wide = true) {
  return { title, wide, sort: value, cell: (row) => value(row) ?? '?' };
}

// barColumn draws value(row) against the largest of rows.
function barColumn(rows, value) {
  const most = rows.reduce((max, row) => Math.max(max, value(row)), 0);
  return { title: h('span', { class: 'unseen' }, 'Relative size'), cell: (row) => value(row) > 0 && bar(value(row) / most) };
}

// factList lays out [label, value] pairs, leaving out falsy entries.
function factList(pairs) {
  return h('dl', { class: 'fact-list' }, pairs.filter(Boolean).map(([label, value]) => [h('dt', null, label), h('dd', null, value)]));
}

function disclosure(title, open, ...children) {
  return h('details', { class: 'disclosure', open }, h('summary', { class: 'muted' }, title), children);
}

function summarySection() {
  const stats = data.stats;
  if (stats.sessionCount === 0) return null;
  return section('summary', 'Summary', summaryTiles(stats),
    stats.unpricedTokens > 0 && h('p', { class: 'notice caution' },
      `${fmt.tokens(stats.unpricedTokens)} of ${fmt.tokens(stats.tokens.total)} tokens have no price and are not in the cost.`,
      stats.estimate.tokens > 0 && ` At list prices, ${fmt.tokens(stats.estimate.tokens)} of them would cost an estimated ${fmt.cost(stats.estimate.cost)}.`),
    stats.session && h('div', { class: 'columns' }, summaryIdentity(stats), summaryTime(stats.time)),
    summaryLedger(stats), summaryExportBasis(stats.exportBasis));
}

function summaryTiles({ tokens, time, messages, toolCalls, cache, ...stats }) {
  const isTimed = time.first != null;
  const day = (ms) => h('span', { class: 'unbroken' }, fmt.time(ms).slice(0, 10));
  const [errors, read] = [toolCalls.errorRate, cache.readShare];
  return h('div', { class: 'tiles' },
    tile('Cost', marked(stats.exportBasis?.roundedCost ? '~' : '', fmt.spend(stats)), stats.unpricedTokens > 0 ? 'without unpriced tokens' : 'at list prices'),
    tile('Tokens', fmt.tokens(tokens.total), `${fmt.tokens(tokens.output)} of them output`),
    data.history
      ? tile('Sessions', fmt.count(stats.sessionCount), isTimed && [day(time.first), ' to ', day(time.last)])
      : tile('Span', fmt.duration(isTimed ? time.last - time.first : null), isTimed && ['from ', day(time.first), fmt.time(time.first).slice(10)]),
    tile('Requests', fmt.count(messages.assistant), `for ${fmt.plural(messages.user, 'prompt')}`),
    tile('Tool calls', fmt.count(toolCalls.total), errors.of > 0 && `${fmt.percent(errors.rate)} errors: ${fmt.count(errors.count)} of ${fmt.plural(errors.of, 'result')}`),
    tile('Read from cache', fmt.percent(read.rate), read.of > 0 && `of ${fmt.tokens(read.of)} prompt tokens`));
}

function summaryIdentity({ session }) {
  return card('Session', factList([
    ['Model', dottedText(session.model ?? '?', session.thinkingLevel && `thinking ${session.thinkingLevel}`)],
    ['Workspace', session.workspace ?? '?'],
    ['Id', h('code', null, session.id ?? '?')],
    session.status && ['Status', dottedText(session.status, session.statusReason)],
  ]));
}

function summaryTime(time) {
  const parts = [['Model', time.modelMs], ['Tools, with approvals', time.toolMs], ['Waiting for the user', time.userMs]];
  if (parts.every(([, ms]) => ms == null)) return null;
  const bars = barColumn(parts, ([, ms]) => ms ?? 0);
  return card('Where the time went', h('div', { class: 'time-split' }, parts.map((part) =>
    [h('span', { class: 'muted' }, part[0]), h('span', { class: 'number' }, fmt.duration(part[1])), h('span', null, bars.cell(part))])));
}

function summaryLedger(stats) {
  const { recorded, copies, delegated } = stats.ledger;
  if (![recorded, delegated, stats.uncounted].some(hasSpend)) return null;
  const amount = recorded.cost > 0 || delegated.cost > 0 ? fmt.spend : (s) => `${fmt.tokens(s.tokens.total)} tokens`;
  const term = (sign, spend, name, meaning) => h('div', { class: 'ledger-term' }, h('span', { class: 'ledger-sign' }, sign),
    h('div', null, h('strong', null, amount(spend)), ' ', name, muted(meaning)));
  return card('How the total is reached', h('div', { class: 'ledger' },
    term('', recorded, 'recorded', 'Pi’s own figure for each file, added up'),
    term('−', copies, 'copies', 'held by more than one file, as after a fork'),
    term('+', delegated, 'delegated', 'sub-agents’ spend that Pi’s figure leaves out'),
    term('=', stats, 'total', 'every request counted once')),
  hasSpend(stats.uncounted) && muted(`${fmt.tokens(stats.uncounted.tokens.total)} tokens are uncounted: recorded where no rule applies, and in no total.`),
  hasSpend(stats.inherited) && muted(`${amount(stats.inherited)} of the total was copied in by a fork from a file that was not read.`));
}

function summaryExportBasis(basis) {
  if (!basis) return null;
  return [
    basis.fromEvents > 0 && muted('A debug export’s messages, calls and times cover only what was traced; its spend covers the whole session.'),
    basis.roundedCost && muted('The cost is approximate: a Markdown export rounds it.'),
  ];
}

function whySection() {
  const why = data.why;
  if (!why.sources?.length) return null;
  const cost = (dollars) => (dollars === 0 && why.unpricedTokens > 0 ? '?' : marked('~', fmt.cost(dollars)));
  const tokens = (n) => marked('~', fmt.tokens(n));
  const sources = why.sources.map((source, i) => ({ ...source, title: data.sourceTitles[i] }));
  const items = why.items.map((item, i) => ({ ...item, title: data.itemTitles[i] }));
  const unpriced = why.unpricedItems.map((item) => ({ ...item, title: dottedText(item.name || item.kind, item.subject) }));
  const itemCard = (title, rows) => rows.length > 0 && card(title, table([
    nameColumn('Item', (item) => item.title), figureColumn('Tokens', (item) => item.tokens, tokens),
    figureColumn('Requests', (item) => item.requests), figureColumn('Cost', (item) => item.cost, cost),
    { title: 'At', cell: (item) => placeLabel(item.file, item.line) },
  ], rows, { top: 5 }));
  return section('why', 'Where it went',
    muted('What enters the context is sent again with every later request. The total is recorded; its split is an estimate.'),
    card('By source', table([
      nameColumn('Source', (s) => s.title), figureColumn('Cost', (s) => s.cost, cost), figureColumn('Share', (s) => s.share, fmt.percent),
      barColumn(sources, (s) => s.share), figureColumn('Tokens sent', (s) => s.tokensCarried, tokens),
    ], sources, { top: 8, sorted: 2 })),
    itemCard('Costliest items', items),
    unpriced.length > 0 && disclosure('Most carried among tokens with no price', why.cost === 0, itemCard(null, unpriced)),
    whyAdvice(why.advice));
}

function whyAdvice(advice) {
  if (advice.length === 0) return null;
  const saving = (a) => {
    if (a.estimatedSaving != null) return fmt.cost(a.estimatedSaving);
    return a.unpricedSaving == null ? `${fmt.tokens(a.estimatedTokens)} tokens` : `${fmt.cost(a.unpricedSaving)} at list prices`;
  };
  const basis = (a) => (a.basis === 'replay' ? ` to save, by whatif ${a.whatif.join(' ')}` : ' to save, by a rule of thumb');
  const cards = advice.map((a, i) => h('li', { class: 'card' },
    h('p', null, h('span', { class: 'advice-rank' }, i + 1), h('strong', { class: 'good' }, `~${saving(a)}`), h('span', { class: 'muted' }, basis(a))),
    h('p', null, codeSpans(a.evidence)),
    h('p', { class: 'advice-step' }, codeSpans(a.step)),
    a.file && placeLabel(a.file, a.line)));
  const rest = cards.splice(6);
  return [
    h('h3', { class: 'advice-title' }, 'What to change ', h('span', { class: 'muted' }, 'Savings are estimates, and they overlap.')),
    h('ol', { class: 'advice' }, cards),
    rest.length > 0 && disclosure(fmt.plural(rest.length, 'smaller saving'), false, h('ol', { class: 'advice', start: cards.length + 1 }, rest)),
  ];
}

// partialNote says so when the report holds only part of a list.
function partialNote(held, of, things) {
  return held < of && muted(`This report holds ${fmt.count(held)} of ${fmt.count(of)} ${things}.`);
}

// callStatColumns are blank where nothing ran, which is not the same as unknown.
function callStatColumns() {
  const duration = (ms, row) => (row.calls === 0 ? '' : marked(row.upperBounds > 0 ? '≤' : '', fmt.duration(ms)));
  const rate = (value, { calls, errorRate }) => calls > 0 &&
    [h('span', { class: 'error-count muted' }, `${fmt.count(errorRate.count)} of ${fmt.count(errorRate.of)}`), h('span', { class: `error-rate ${value > 0 ? 'bad' : 'muted'}` }, fmt.percent(value))];
  return [
    figureColumn('Calls', (row) => row.calls), figureColumn('Errors', (row) => row.errorRate.rate, rate),
    figureColumn('Median', (row) => row.p50Ms, duration), figureColumn('p95', (row) => row.p95Ms, duration),
  ];
}

function toolsSection() {
  const tools = data.tools;
  const servers = [...(data.mcp.servers ?? []), data.mcp.unknownServer].filter(Boolean);
  if (!tools.rows?.length && servers.length === 0) return null;
  const size = (n) => marked('~', fmt.tokens(n));
  return section('tools', 'Tools',
    tools.rows?.length > 0 && card('Calls by tool', table([
      nameColumn('Tool', (row) => row.name), ...callStatColumns(),
      figureColumn('Result tokens', (row) => row.resultTokens, size), figureColumn('Largest', (row) => row.maxResultTokens, size),
    ], tools.rows, { sorted: 1 }), partialNote(tools.rows.length, tools.rowCount, 'tools'), toolsCaveats(tools)),
    servers.length > 0 && toolsServers(servers), tools.failures?.length > 0 && toolsFailures(tools));
}

function toolsCaveats({ total, untimed, incompleteNested }) {
  const notes = [
    total.nested > 0 && `Unlike the summary, counts include ${fmt.plural(total.nested, 'nested call')}.`,
    incompleteNested > 0 && 'Some lists of nested calls are incomplete, so counts may be low.',
    total.upperBounds > 0 && '≤ is the time from a call to its result, with any wait for approval.',
    untimed > 0 && `Durations leave out ${fmt.plural(untimed, 'call')} with no known time.`,
    total.unfinished > 0 && `Rates leave out ${fmt.plural(total.unfinished, 'unfinished call')}.`,
  ].filter(Boolean);
  return notes.length > 0 && muted(notes.join(' '));
}

function toolsServers(servers) {
  return card('MCP servers', table([
    nameColumn('Server', (s) => s.name || null), { title: 'Reached by', cell: (s) => s.reach.join(', ') }, ...callStatColumns(),
    figureColumn('Tools never called', (s) => s.neverCalled, (n, s) => s.declared > 0 && `${fmt.count(n)} of ${fmt.count(s.declared)}`),
    figureColumn('Schema tokens', (s) => s.schemaTokens, (n) => n != null && `~${fmt.tokens(n)}`),
  ], servers));
}

function failureSubject({ subject, subjectCount }) {
  return subject && subjectCount > 1 ? `${subject} (latest of ${subjectCount})` : subject;
}

function toolsFailures({ failures, failureCount, ungroupedFailures }) {
  return card('What failed', table([
    nameColumn('Tool', (f) => f.tool, false), failures.some((f) => f.message) && nameColumn('Message', (f) => f.message),
    failures.some((f) => f.subject) && nameColumn('Command or path', failureSubject),
    figureColumn('Times', (f) => f.count), data.history && figureColumn('Sessions', (f) => f.sessionCount),
    { title: 'Example', cell: (f) => placeLabel(f.file, f.line) },
  ].filter(Boolean), failures, { top: 5 }), partialNote(failures.length, failureCount, 'kinds of failure'),
  ungroupedFailures > 0 && muted(`There are too many kinds of failure: ${fmt.plural(ungroupedFailures, 'call')} went ungrouped.`));
}
