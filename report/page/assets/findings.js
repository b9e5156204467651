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
      `${fmt.percent(errors.rate)} errors: `, errors.count === 0 ? failed : data.session ? link({ events: 'failed', category: 'tool' }, failed) : sectionLink(['failures', 'tools'], failed),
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
  if (![recorded, delegated, stats.uncounted].some(hasSpend)) return null;
  const amount = recorded.cost > 0 || delegated.cost > 0 ? fmt.spend : (s) => `${fmt.tokens(s.tokens.total)} tokens`;
  const term = (sign, spend, name, meaning, href) => h('div', { class: 'ledger-term' }, h('span', { class: 'ledger-sign' }, sign),
    h('div', null, h('strong', null, href ? h('a', { href }, amount(spend)) : amount(spend)), ' ', name, muted(meaning)));
  return card('How the total is reached', h('div', { class: 'ledger' },
    term('', recorded, 'recorded', 'Pi’s own figure for each file, added up'),
    term('−', copies, 'copies', 'held by more than one file, as after a fork'),
    term('+', delegated, 'delegated', 'sub-agents’ spend that Pi’s figure leaves out', sourcePlace('delegated') && address.href(sourcePlace('delegated'))),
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

// sourcePlace is the place of the heaviest source of a kind, or of the one with a name.
function sourcePlace(kind, name) {
  const i = (data.why.sources ?? []).findIndex((s) => s.kind === kind && (name === undefined || s.name === name));
  return i >= 0 && { source: data.sourceTitles[i] };
}

const whyCost = (dollars) => (dollars === 0 && data.why.unpricedTokens > 0 ? '?' : marked('~', fmt.cost(dollars)));
const whyTokens = (n) => marked('~', fmt.tokens(n));

// whyEstimate is a column, or none unless the estimate is what ranks the rows.
const whyEstimate = () => (data.why.rankedBy === 'estimate' ? [figureColumn('Estimate', (x) => x.estimatedCost, whyCost)] : []);

function whyItems(rows, top) {
  return table([
    nameColumn('Item', (item) => item.title), figureColumn('Tokens', (item) => item.tokens, whyTokens),
    figureColumn('Requests', (item) => item.requests), figureColumn('Cost', (item) => item.cost, whyCost), ...whyEstimate(),
    { title: 'At', cell: (item) => placeLabel(item.file, item.line) },
  ], rows, { top });
}

function whySourceDetail(title) {
  const i = data.sourceTitles.indexOf(title);
  if (i < 0) return ['No such source', muted('This report has no source of that name.')];
  const [source, items] = [data.why.sources[i], data.sourceItems[i] ?? []];
  const listed = items.reduce((sum, item) => sum + item.cost, 0);
  const rest = source.cost - listed;
  return [
    `${title}: ${whyCost(source.cost)} for ${whyTokens(source.tokensCarried)} tokens in all`,
    items.length > 0 && whyItems(items, items.length),
    items.length > 0 && rest >= 0.0001 && muted(`These are its costliest items. The others come to ${whyCost(rest)}.`),
    source.subjects?.length > 0 && [h('h3', null, source.kind === 'mcpSchema' ? 'Its heaviest tools' : 'Its heaviest files or commands, each added up'), table([
      nameColumn('Name', (s) => s.subject), figureColumn('Cost', (s) => s.cost, whyCost), figureColumn('Tokens sent', (s) => s.tokensCarried, whyTokens),
    ], source.subjects, { top: 5, wraps: true })],
    data.session && ['toolResult', 'toolCall'].includes(source.kind) && source.name && h('p', null, link({ tool: source.name }, `Every call of ${source.name}`)),
  ];
}

function whySection() {
  const why = data.why;
  if (!why.sources?.length) return null;
  const sources = why.sources.map((source, i) => ({ ...source, title: data.sourceTitles[i] }));
  const items = why.items.map((item, i) => ({ ...item, title: data.itemTitles[i] }));
  const unpriced = why.unpricedItems.map((item) => ({ ...item, title: dottedText(item.name || item.kind, item.subject) }));
  const itemCard = (title, rows) => rows.length > 0 && card(title, whyItems(rows, 5),
    muted('Tokens are scaled to the provider’s counts, so they can differ from the sizes under ', data.session && 'State and ', 'Tools, which are characters ÷ 4.'));
  return section('why', 'Where it went',
    muted('What enters the context is sent again with every later request, until a compaction. The total is recorded; its split is an estimate.'),
    card('By source', table([
      linkedColumn(nameColumn('Source', (s) => s.title), (s) => ({ source: s.title })),
      figureColumn('Cost', (s) => s.cost, whyCost), figureColumn('Share', (s) => s.share, fmt.percent),
      barColumn(sources, (s) => s.share), figureColumn('Tokens sent', (s) => s.tokensCarried, whyTokens), ...whyEstimate(),
    ], sources, { top: 8, sorted: 2 })),
    drawer('source', 'why', whySourceDetail),
    itemCard('Costliest items', items),
    unpriced.length > 0 && disclosure('Most carried among tokens with no price', why.cost === 0, itemCard(null, unpriced)),
    whyAdvice(why.advice));
}

function whyAdvice(advice) {
  if (advice.length === 0) return null;
  const range = (low, high) => [...new Set([fmt.cost(low ?? high), fmt.cost(high)])].join('–');
  const saving = (a) => {
    const weighted = a.weightedTokens;
    if (weighted && a.estimatedSaving == null && a.unpricedSaving == null) {
      return `${[...new Set([fmt.tokens(weighted.cautiousSaving), fmt.tokens(weighted.saving)])].join('–')} weighted tokens`;
    }
    if (a.estimatedSaving != null) return range(a.cautiousSaving, a.estimatedSaving);
    return a.unpricedSaving == null ? `${fmt.tokens(a.estimatedTokens)} tokens` : `${range(a.cautiousUnpricedSaving, a.unpricedSaving)} at list prices`;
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
