// The summary that both kinds of page show, and the columns and lists of what the scripts work out themselves.

// marked puts ~ or ≤ before a figure, unless the figure is unknown or a bound already.
const marked = (mark, text) => (/^(\?$|-?<)/.test(text) ? text : mark + text);
const dottedText = (...parts) => parts.filter(Boolean).join(' · ');
const hasSpend = (s) => s.tokens.total > 0 || s.cost > 0;

// figureColumn is a sortable column of value(row), shown by format(value, row).
function figureColumn(title, value, format = fmt.count) {
  return { title, number: true, sort: value, cell: (row) => format(value(row), row) };
}

// nameColumn is a sortable column of text.
function nameColumn(title, value, wide = true) {
  return { title, wide, sort: value, cell: (row) => value(row) ?? '?' };
}

// linkedColumn makes each cell a link to place(row), where there is one.
function linkedColumn(column, place) {
  return { ...column, cell: (row) => (place(row) ? link(place(row), column.cell(row)) : column.cell(row)) };
}

// barColumn draws value(row) against the largest of rows.
function barColumn(rows, value) {
  const most = rows.reduce((max, row) => Math.max(max, value(row)), 0);
  return { title: h('span', { class: 'unseen' }, 'Relative size'), cell: (row) => value(row) > 0 && bar(value(row) / most) };
}

// factList lays out [label, value] pairs, leaving out falsy entries.
function factList(pairs) {
  return h('dl', { class: 'fact-list' }, pairs.filter(Boolean).map(([label, value]) => [label && h('dt', null, label), h('dd', { class: !label && 'unlabelled' }, value)]));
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
  const [counted, count] = stats.exportBasis ? ['Replies', messages.assistant] : ['Requests', stats.requests]; // a debug export has one total for all its requests
  const failed = `${fmt.count(errors.count)} of ${fmt.plural(errors.of, 'result')}`;
  return h('div', { class: 'tiles' },
    tile('Cost', sectionLink(['why'], marked(stats.exportBasis?.roundedCost ? '~' : '', fmt.spend(stats))), stats.unpricedTokens > 0 ? 'without unpriced tokens' : 'at list prices'),
    tile('Tokens', sectionLink(['context', 'why'], fmt.tokens(tokens.total)), `${fmt.tokens(tokens.output)} of them output`),
    data.history
      ? tile('Sessions', sectionLink(['sessions'], fmt.count(stats.sessionCount)), isTimed && [day(time.first), ' to ', day(time.last)])
      : tile('Span', sectionLink(['waterfall', 'events'], fmt.duration(isTimed ? time.last - time.first : null)), isTimed && ['first entry to last, from ', day(time.first), fmt.time(time.first).slice(10)]),
    tile(counted, sectionLink(['conversation', 'context', 'spend', 'events'], fmt.count(count)),
      `for ${fmt.plural(messages.user, 'prompt')}${stats.failedRequests > 0 ? `; ${fmt.count(stats.failedRequests)} more failed` : ''}`),
    tile('Tool calls', sectionLink(['tools'], fmt.count(toolCalls.total)), errors.of > 0 && [
      `${fmt.percent(errors.rate)} errors: `, errors.count === 0 ? failed : data.session ? link({ events: 'failed', category: 'tool' }, failed) : sectionLink(['tools'], failed),
      toolCalls.unfinished > 0 && `; ${fmt.count(toolCalls.unfinished)} unfinished`]),
    tile('Read from cache', sectionLink(['cache'], fmt.percent(read.rate)), read.of > 0 && `of ${fmt.tokens(read.of)} prompt tokens`));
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
  const parts = [['Model', time.modelMs, 'waterfall'], ['Tools, with approvals', time.toolMs, 'tools'], ['Waiting for the user', time.userMs, 'waterfall']];
  if (parts.every(([, ms]) => ms == null)) return null;
  const rest = parts.reduce((left, [, ms]) => left - ms, time.last - time.first);
  const bars = barColumn(parts, ([, ms]) => ms ?? 0);
  return card('Where the time went', h('div', { class: 'time-split' }, parts.map((part) =>
    [h('span', { class: 'muted' }, part[0]), h('span', { class: 'number' }, sectionLink([part[2]], fmt.duration(part[1]))), h('span', null, bars.cell(part))])),
  rest >= Math.max(1000, (time.last - time.first) / 100) && muted(`The other ${fmt.duration(rest)} of the span is in none of these.`));
}

function summaryLedger(stats) {
  const { recorded, copies, delegated } = stats.ledger;
  if (![copies, delegated, stats.uncounted, stats.inherited].some(hasSpend)) return null;
  const amount = copies.cost > 0 || delegated.cost > 0 || (recorded.cost > 0 && ![copies, delegated].some(hasSpend)) ? fmt.spend : (s) => `${fmt.tokens(s.tokens.total)} tokens`;
  const term = (sign, spend, name, meaning, href) => h('div', { class: 'ledger-term' }, h('span', { class: 'ledger-sign' }, sign),
    h('div', null, h('strong', null, href ? h('a', { href }, amount(spend)) : amount(spend)), ' ', name, muted(meaning)));
  return card('How the total is reached', h('div', { class: 'ledger' },
    term('', recorded, 'recorded', 'Pi’s own figure for each file, added up'),
    term('−', copies, 'copies', 'held by more than one file, as after a fork'),
    term('+', delegated, 'delegated', 'sub-agents’ spend that Pi’s figure leaves out'),
    term('=', stats, 'total', 'every request counted once', data.why.sources?.length > 0 && '#why')),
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

const whyTokens = (n) => marked('~', fmt.tokens(n));

// whyAdvice draws the tips of one session of a history, which arrive as figures to save room.
function whyAdvice(advice) {
  const range = (a, high) => marked('~', [...new Set([fmt.cost(a.cautiousSaving ?? high), fmt.cost(high)])].join('–'));
  const saves = (a) => (a.estimatedSaving ? range(a, a.estimatedSaving) : a.unpricedSaving ? `${range(a, a.unpricedSaving)} at list prices` : `${whyTokens(a.estimatedTokens)} tokens`);
  return drawTips(advice.map((a) => ({ ...a, saves: saves(a), about: `to save, by ${a.basis === 'replay' ? `whatif ${a.whatif.join(' ')}` : 'a rule of thumb'}` })),
    (a) => [h('p', null, codeSpans(a.evidence)), h('p', { class: 'advice-step' }, codeSpans(a.step)), a.file && placeLabel(a.file, a.line)]);
}

// partialNote says so when the report holds only part of a list.
function partialNote(held, of, things) {
  return held < of && muted(`This report holds ${fmt.count(held)} of ${fmt.count(of)} ${things}.`);
}
