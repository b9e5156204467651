// The page of a history: the findings, and its sessions, agents and retrospectives.

function historySections() {
  if (data.history.sessions.sessionCount === 0 && data.stats.sessionCount === 0) return [historyEmptySection()];
  historySessions();
  historySheet();
  // A section is drawn for the whole history unless it follows the scope by itself, so a new one goes in scoped().
  return [
    scopeSection(), scoped(summarySection(), scopeTiles, 'the ledger'), spendSection(), historySessionsSection(),
    ...['why', 'whatif', 'cache'].map((id) => scoped(viewSection(id))), scoped(viewSection('tools'), scopeTools, 'durations, MCP servers and failures'),
    scoped(viewSection('review')), scoped(viewSection('limits')), scoped(historyAgentsSection()), scoped(historyRetrosSection()),
  ];
}

function historyEmptySection() {
  return section('summary', 'Summary', card('No sessions match',
    h('p', null, 'Name a session file or a folder of them, or widen the filters. ', h('code', null, 'piscope doctor'), ' shows where piscope looks.')));
}

const historyStatusTones = new Map([['failed', 'bad'], ['aborted', 'warn'], ['stale', 'warn'], ['active', 'good']]);

function historyStatus({ status, statusReason }) {
  return h('span', { class: historyStatusTones.get(status) ?? 'muted', title: statusReason }, status ?? '?');
}

// historyLastPart shows the end of a path or a model's key, with the whole as its title.
function historyLastPart(text, end) {
  return text == null ? '?' : h('span', { class: 'history-cut', title: text }, end ?? text.split(/[\\/]/).findLast(Boolean) ?? text);
}

// historyModel is the model that spent most, or the last in use if none spent anything.
function historyModel(session) {
  return session.mainModel ?? session.model;
}

// historyWorkspaces gives each workspace as much of the end of its label as tells it from the others.
function historyWorkspaces() {
  const dirs = data.history.days.workspaces?.map((w) => w.label) ?? [];
  const endings = (dir) => dir.split(/[\\/]/).filter(Boolean).map((_, i, parts) => parts.slice(-i - 1).join('/'));
  const uses = Map.groupBy(dirs.flatMap(endings), (end) => end);
  return new Map(dirs.map((dir) => [dir, endings(dir).find((end) => uses.get(end).length === 1) ?? dir]));
}

// historyNarrowed is a session's row as `sessions` gives it when its filters keep only some slices.
function historyNarrowed(s, slices) {
  const sum = spendSum(spendOf(slices));
  const models = spendSums(spendOf(slices), 'model').filter(({ key, tokens }) => tokens > 0 && spendLabel(key) === key).sort((a, b) => b.cost + b.estimate - a.cost - a.estimate);
  const main = models.find((m) => m.cost + m.estimate === 0 && m.tokens > models[0].tokens) ?? models[0]; // with no price, only tokens compare
  return {
    ...s, cost: sum.cost, unpricedTokens: sum.unpriced, tokens: { total: sum.tokens }, messages: totalOf(slices, 'messages'), errors: totalOf(slices, 'errors'),
    lastActivity: Math.max(mostOf(slices, 'last'), s.started) || null, mainModel: main?.key, model: slices.at(-1).model || s.model,
  };
}

function historySessionColumns() {
  const [workspaces, models] = [historyWorkspaces(), new Set(historySlices().map((s) => s.model))];
  const linked = (noun, key, text) => (key ? scopeLink({ [noun]: key }, text) : text);
  const cost = (s) => (s.cost == null || (s.cost === 0 && s.unpricedTokens > 0) ? null : s.cost);
  return [
    { title: 'Id', cell: (s) => h('a', { href: address.href({ session: s.ref }), title: s.file }, h('code', null, s.ref)) },
    { ...nameColumn('Name', historyTitle), cell: (s) => (historyTitle(s) ? link({ session: s.ref }, historyTitle(s)) : h('span', { class: 'muted' }, 'unnamed')) },
    figureColumn('Cost', cost, fmt.cost), figureColumn('Tokens', (s) => s.tokens?.total, fmt.tokens),
    figureColumn('Messages', (s) => s.messages), figureColumn('Errors', (s) => s.errors),
    { title: 'Status', sort: (s) => s.status, cell: historyStatus },
    { title: 'Workspace', sort: (s) => s.workspace, cell: (s) => linked('workspace', workspaces.has(s.workspace) && s.workspace, historyLastPart(s.workspace, workspaces.get(s.workspace))) },
    { title: 'Model', sort: historyModel, cell: (s) => linked('model', models.has(historyModel(s)) && historyModel(s), historyLastPart(historyModel(s))) },
    figureColumn('Last activity', (s) => s.lastActivity, fmt.time),
  ];
}

function historySessionsSection() {
  const { rows: all, sessionCount } = data.history.sessions;
  if (all.length === 0) return null;
  let [rows, within] = [all, ''];
  const columns = historySessionColumns();
  const list = table(columns, rows, { top: 15, sorted: columns.length - 1 });
  const statuses = [...new Set(rows.map((s) => s.status).filter(Boolean))].sort();
  const search = h('input', { type: 'search', id: 'session-filter', placeholder: 'Name, id, workspace or model', 'aria-label': 'Filter sessions', oninput: () => address.set('find', search.value) });
  const status = h('select', { id: 'session-status', 'aria-label': 'Status', onchange: () => address.set('status', status.value) },
    h('option', { value: '' }, 'Any status'), statuses.map((s) => h('option', { value: s }, s)));
  const count = h('span', { class: 'muted', role: 'status' });

  function filter() {
    [search.value, status.value] = [address.get('find') ?? '', address.get('status') ?? ''];
    const words = search.value.toLowerCase().split(/\s+/);
    const kept = rows.filter((s) => {
      const text = [historyTitle(s), s.id, s.workspace, historyModel(s), s.status].join(' ').toLowerCase();
      return (!status.value || s.status === status.value) && words.every((word) => text.includes(word));
    });
    list.setRows(kept);
    count.textContent = kept.length === 0 ? 'No session matches' : (kept.length < rows.length ? `${fmt.count(kept.length)} of ` : '') + fmt.plural(rows.length, 'session') + within;
  }

  address.keep(['find', 'status'], filter);
  onScope((slices, scope) => {
    within = scope ? `, with only what they did in ${scopeWords(scope)}` : '';
    rows = !scope ? all : [...Map.groupBy(slices, (s) => s.session)].flatMap(([i, own]) => (all[i] ? historyNarrowed(all[i], own) : [])).sort((a, b) => b.lastActivity - a.lastActivity);
    filter();
  });
  return section('sessions', 'Sessions',
    all.length < sessionCount && h('p', { class: 'notice' }, `This report holds ${fmt.count(all.length)} of ${fmt.count(sessionCount)} sessions: the latest, and those that a finding points at. The totals above cover all. `,
      h('code', null, 'piscope sessions --limit 0'), ' lists every one.'),
    card(null, h('div', { class: 'controls' }, search, status, count), h('div', { id: 'session-table' }, list)));
}

// historyBatches appends draw(item) for the first few items, and more on request.
function historyBatches(items, first, draw) {
  const list = h('ul', { class: 'history-list' });
  const more = h('button', { type: 'button', class: 'history-more', onclick: () => fill(grow(200), { tabindex: -1 }, []).focus() });
  function grow(by) {
    const shown = list.children.length;
    list.append(...items.slice(shown, shown + by).map((item, i) => h('li', null, draw(item, shown + i))));
    more.hidden = list.children.length === items.length;
    more.textContent = `Show more (${fmt.count(items.length - list.children.length)})`;
    return list.children[shown];
  }
  grow(first);
  return [list, more];
}

function historyAgentRow(tag, node) {
  const below = node.descendants;
  const counts = ['active', 'failed', 'aborted', 'stale'].map((status) => below[status] > 0 && `${fmt.count(below[status])} ${status}`).filter(Boolean).join(', ');
  const about = dottedText(node.relation !== 'root' && node.relation, below.count > 0 && `${fmt.count(below.count)} below${counts && ` (${counts})`}`,
    node.status !== 'completed' && node.statusReason);
  const isPartial = below.unknownCost > 0 || node.withDescendants?.unpricedTokens > 0 || (node.own == null && node.countedUnder == null);
  const session = historyAgentSession(node);
  return h(tag, { class: 'agent-row' },
    h('span', { class: 'agent-name', title: node.model }, session ? link({ session: session.ref }, node.label) : node.label, ' ',
      h('span', { class: 'muted' }, node.shortId !== node.label && node.shortId && h('code', null, node.shortId), about && ` · ${about}`)),
    historyStatus(node),
    h('span', { class: 'number' }, h('span', { class: 'unseen' }, 'own '), node.countedUnder ? 'shared' : fmt.spend(node.own)),
    h('strong', { class: 'number' }, below.count > 0 && [h('span', { class: 'unseen' }, 'total '), marked(isPartial ? '≥' : '', fmt.spend(node.withDescendants))]));
}

// historyAgent draws a node's children only once it is opened, so that a large
// or deep tree costs nothing until it is read.
function historyAgent(node, isOpen) {
  if (node.children.length === 0) return historyAgentRow('div', node);
  const branch = h('details', { open: isOpen, ontoggle: expand }, historyAgentRow('summary', node));
  function expand() {
    if (!branch.open || branch.children.length > 1) return;
    branch.append(h('div', { class: node.depth < 6 && 'agent-children' }, historyBatches(node.children, 10, (child) => historyAgent(child, node.depth < 2))));
  }
  expand();
  return branch;
}

function historyAgentsSection() {
  const { tree, familyCount } = data.history;
  if (!tree.roots?.length) return null;
  return section('agents', 'Agents',
    muted('Sessions that started or were forked into others. A total includes everything below it; ≥ means that some of it has no recorded cost.'),
    card(null, h('div', { id: 'agent-tree' },
      h('div', { class: 'agent-row agent-head muted', 'aria-hidden': 'true' }, h('span', { class: 'agent-name' }, 'Agent'), h('span', null, 'Status'),
        h('span', { class: 'number' }, 'Own'), h('span', { class: 'number' }, 'Total')),
      historyBatches(tree.roots, 10, (root, i) => historyAgent(root, i < 2))),
    partialNote(tree.roots.length, familyCount, 'trees')));
}

function historyRetro(retro) {
  const costs = dottedText(retro.taskUsage && `task ${fmt.spend(retro.taskUsage)}`, retro.usage && `assessment ${fmt.spend(retro.usage)}`);
  return card(retro.label ?? retro.ref,
    muted(dottedText(fmt.time(retro.timestamp), retro.source, costs)),
    retro.status === 'failed' && h('p', { class: 'warn' }, dottedText('The assessment failed', data.detail && retro.failureReason)),
    retro.conflicts?.length > 0 && h('p', { class: 'warn' }, 'A copy in another file differs from this one.'),
    data.detail && retro.text?.trim() && h('blockquote', { tabindex: 0 }, retro.text.trim()) || null,
    placeLabel(retro.sessionFile, retro.line));
}

function historyRetrosSection() {
  const { records, coverage, caveat } = data.history.retros;
  if (!records?.length) return null;
  return section('retros', 'Retrospectives', muted(caveat),
    !data.detail && needsDetail('the prose of retrospectives'),
    !coverage.complete && h('p', { class: 'notice caution' }, 'Some files or lines could not be read, so retrospectives may be missing.'),
    historyBatches(records, 6, historyRetro), partialNote(records.length, coverage.uniqueReports, 'retrospectives'));
}
