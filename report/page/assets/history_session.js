// One session of a history, in a sheet over the page: #session=7c1e4b52, with &line=14 for a place in it.

let historyRefs;

// historySessions gives each row its link, and a ref that no other has. Two files can share an id.
function historySessions() {
  if (historyRefs) return historyRefs;
  const { sessions, links } = data.history;
  const rows = (sessions.rows ?? []).map((s, index) => Object.assign(s, links[index], { index }));
  for (const { session, workspace } of historySlices()) if (rows[session]?.workspace) rows[session].workspace = workspace;
  historyRefs = new Map();
  for (const s of rows.toSorted((a, b) => (b.tokens?.total ?? 0) - (a.tokens?.total ?? 0))) {
    const name = s.shortId ?? s.file.split(/[\\/]/).pop();
    s.ref = name;
    for (let n = 2; historyRefs.has(s.ref); n++) s.ref = `${name}.${n}`;
    historyRefs.set(s.ref, s);
  }
  return historyRefs;
}

const historyTitle = (s) => s.name ?? s.firstPrompt;

function historySessionLink(s) {
  return h('a', { href: address.href({ session: s.ref }), title: s.file }, h('code', null, s.ref), historyTitle(s) && ` ${historyTitle(s)}`);
}

function historyCommand(s, which, line) {
  const pattern = data.history.words[s.commands[['why', 'report', 'show'].indexOf(which)]];
  return pattern.replace(/\{(file|id|shortId|line)\}/g, (_, key) => ({ ...s, line })[key]);
}

// historyFindings spells out a session's summary, whose rows are described in summaries.go.
function historyFindings({ file, summary }) {
  const words = data.history.words;
  return {
    sources: (summary?.sources ?? []).map(([title, cost, tokens, share]) => ({ title: words[title], cost, tokens, share })),
    items: (summary?.items ?? []).map(([title, cost, tokens, requests, line]) => ({ title: words[title], cost, tokens, requests, file, line })),
    advice: (summary?.tips ?? []).map(([evidence, step, args, saving, unpriced, estimatedTokens, line, cautious]) => ({
      evidence: words[evidence], step: words[step], basis: args ? 'replay' : 'ruleOfThumb', whatif: [words[args]],
      estimatedSaving: saving || null, unpricedSaving: unpriced || null, estimatedTokens, file: line ? file : null, line,
      cautiousSaving: cautious || null, cautiousUnpricedSaving: cautious || null,
    })),
  };
}

// historyFactsAt lists, as [label, value], all that the report says of a line.
function historyFactsAt(s, own, line) {
  const here = (list, file = 'file') => (list ?? []).filter((x) => x.line === line && x[file] && sessionAt(x[file], line) === s);
  const found = viewFacts((file, at) => at === line && sessionAt(file, line) === s);
  const carried = (item) => `${item.title}: ${whyTokens(item.tokens)} tokens, sent in ${fmt.plural(item.requests, 'request')}${item.cost > 0 ? ` for ${marked('~', fmt.cost(item.cost))}` : ''}`;
  const isTold = (a) => data.why.advice.some((b) => b.line === line && b.evidence === a.evidence);
  return [
    ...found, ...here(own.items).filter((item) => !found.some(([, [text]]) => text.startsWith?.(item.title))).map((item) => ['Costly item', carried(item)]),
    ...here(data.history.retros.records, 'sessionFile').map((r) => ['Retrospective', [dottedText(r.label ?? r.ref, fmt.time(r.timestamp)), r.text && h('pre', null, r.text.trim())]]),
    ...here(own.advice).filter((a) => !isTold(a)).map((a) => ['In this session', [h('p', null, codeSpans(a.evidence)), h('p', { class: 'advice-step' }, codeSpans(a.step))]]),
  ];
}

function historyPlaceCard(s, own, line) {
  const facts = historyFactsAt(s, own, line);
  return h('div', { class: 'card', id: 'sheet-place' }, h('h3', null, `At line ${line}`),
    facts.length > 0 ? factList(facts) : muted('This report has no finding at that line.'),
    s.commands && [muted('To read it:'), commandBox(historyCommand(s, 'show', line))]);
}

function historyWhyCards(s, own) {
  const { summary } = s;
  if (!s.commands) return muted('No file of this session was read.');
  if (!summary) return h('p', { class: 'notice' }, 'The report had no room for this session’s split and advice. The first command below gives them.');
  const leftOut = [
    summary.copies && 'requests copied from another file, which are counted there', summary.children && 'sub-agents that have their own files, which are counted there',
    summary.filtered && 'requests that the report’s filters leave out',
  ].filter(Boolean);
  const cost = (dollars) => (dollars === 0 && s.unpricedTokens > 0 ? '?' : marked('~', fmt.cost(dollars)));
  const tokens = (n) => `~${fmt.tokens(n)}`;
  return [
    leftOut.length > 0 && h('p', { class: 'notice', id: 'sheet-left-out' }, `These figures are without ${leftOut.join('; and without ')}. `,
      h('code', null, 'piscope why'), ' on this session alone can therefore give more.'),
    own.sources.length === 0 ? muted('This session has no spend of its own.') : h('div', { class: 'card', id: 'sheet-sources' }, h('h3', null, 'Where it went'), table([
      nameColumn('Source', (x) => x.title), figureColumn('Cost', (x) => x.cost, cost), figureColumn('Share', (x) => x.share, fmt.percent),
      barColumn(own.sources, (x) => x.share), figureColumn('Tokens sent', (x) => x.tokens, tokens),
    ], own.sources, { top: 6, sorted: 2 }),
    muted(summary.atListPrices ? 'Most tokens have no recorded cost: amounts are estimates at list prices.' : 'The total is recorded; its split is an estimate.')),
    own.items.length > 0 && h('div', { class: 'card', id: 'sheet-items' }, h('h3', null, 'Costliest items'), table([
      nameColumn('Item', (x) => x.title), figureColumn('Cost', (x) => x.cost, cost),
      { title: 'At', cell: (x) => h('a', { class: 'place mono', href: address.href({ session: s.ref, line: x.line }) }, `line ${x.line}`) },
      figureColumn('Tokens', (x) => x.tokens, tokens), figureColumn('Requests', (x) => x.requests),
    ], own.items)),
    whyAdvice(own.advice), partialNote(own.advice.length, summary.tipCount, 'tips for this session'),
    !data.history.replayed && muted('In so large a history, a session’s tips on compaction and the cache’s lifetime are left to the first command below.'),
  ];
}

function historyDaysCard(spend) {
  const days = spendSums(spend, 'day').sort((a, b) => a.key.localeCompare(b.key));
  return days.length > 0 && h('div', { class: 'card', id: 'sheet-days' }, h('h3', null, 'By day'),
    table([{ ...nameColumn('Day', (d) => d.key), cell: ({ key }) => (key ? scopeLink({ since: key, until: key }, key) : 'no date') }, ...spendColumns()], days));
}

// historyAgentSession is the session of a node of the agent tree, if the page holds one.
function historyAgentSession(node) {
  return node?.file ? sessionsIn(node.file).find((s) => s.id === node.sessionId) : undefined;
}

function historyFamily(s) {
  const family = (data.history.tree.roots ?? []).map((node) => ({ node }));
  for (const { node, above } of family) {
    if (historyAgentSession(node) === s) return { parent: historyAgentSession(above), children: node.children.map(historyAgentSession).filter(Boolean) };
    for (const child of node.children) family.push({ node: child, above: node });
  }
  return { children: [] };
}

function historySheetBody(s, line) {
  const own = historyFindings(s);
  const { parent, children } = historyFamily(s);
  const spend = spendOf(historySlices().filter((slice) => slice.session === s.index));
  const time = (ms) => h('span', { class: 'unbroken' }, fmt.time(ms));
  const linked = (noun) => spend.length > 0 && spendSums(spend, noun).map(({ key }, i) => [i > 0 && ', ', spendName(noun, key)]);
  return [
    line > 0 && historyPlaceCard(s, own, line),
    h('p', { class: 'notice whole-session' }, 'This is the whole session, not only its part in the scope.'),
    s.tokens && h('div', { class: 'tiles' },
      tile('Cost', fmt.spend(s), s.unpricedTokens > 0 && 'without unpriced tokens'), tile('Tokens', fmt.tokens(s.tokens.total)),
      tile('Messages', fmt.count(s.messages)), tile('Errors', fmt.count(s.errors))),
    card(null, factList([
      ['Workspace', linked('workspace') || (s.workspace ?? '?')],
      ['Models', linked('model') || (s.model ?? '?')],
      ['Active', [time(s.started), ' to ', time(s.lastActivity)]], ['Status', [historyStatus(s), s.statusReason && ` · ${s.statusReason}`]],
      parent && ['Came from', historySessionLink(parent)], children.length > 0 && ['Led to', historyBatches(children, 3, historySessionLink)],
    ])),
    historyWhyCards(s, own), historyDaysCard(spend),
    s.commands && card('Go further', muted('Every source and tip:'), commandBox(historyCommand(s, 'why')),
      muted('A page of its own, with the conversation:'), commandBox(historyCommand(s, 'report'))),
  ];
}

// historySheet is modal, so that the page beneath keeps its scroll and its focus.
function historySheet() {
  const sheet = h('dialog', { id: 'sheet', 'aria-labelledby': 'sheet-title', oncancel: leave, onclick: (event) => event.target === sheet && leave(event) });
  const frames = new Map(); // by place, so that Back finds its lists unfolded

  function leave(event) {
    event.preventDefault();
    address.leave('session');
  }

  address.on('session', (ref, { line }) => {
    const s = historySessions().get(ref) ?? [...historySessions().values()].find((other) => other.id === ref);
    const title = h('h2', { id: 'sheet-title', tabindex: -1 }, s ? [h('code', null, s.ref), ' ', historyTitle(s) ?? h('span', { class: 'muted' }, 'unnamed')] : 'No such session');
    const key = address.href({ ref, line });
    frames.set(key, frames.get(key) ?? h('div', { class: 'sheet-frame' },
      h('header', null, title, h('button', { type: 'button', id: 'sheet-close', onclick: leave }, 'Close')),
      h('div', { class: 'sheet-body' }, s ? historySheetBody(s, /^\d+$/.test(line) ? Number(line) : 0) : muted(`This report holds no session ${ref}.`))));
    sheet.replaceChildren(frames.get(key));
    sheet.querySelector('.whole-session')?.toggleAttribute('hidden', !['model', 'since', 'until'].some((name) => address.get(name)));
    tooltip.hide();
    if (!sheet.open) sheet.showModal();
    sheet.scrollTop = 0;
    sheet.querySelector('h2').focus({ preventScroll: true });
  }, () => sheet.close());
  document.body.append(sheet);
}
