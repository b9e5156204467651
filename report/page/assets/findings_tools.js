// The section on tools, MCP servers and failures, which both kinds of page show.

// callStatColumns are blank where nothing ran, which is not the same as unknown.
// errorsAt(row) is the place of a row's errors.
function callStatColumns(errorsAt) {
  const duration = (ms, row) => (row.calls === 0 ? '' : marked(row.upperBounds > 0 ? '≤' : '', fmt.duration(ms)));
  const rate = (value, row) => {
    const count = `${fmt.count(row.errorRate.count)} of ${fmt.count(row.errorRate.of)}`;
    const place = value > 0 && errorsAt(row);
    return row.calls > 0 && [h('span', { class: 'error-count muted' }, place ? link(place, count) : count),
      h('span', { class: `error-rate ${value > 0 ? 'bad' : 'muted'}` }, fmt.percent(value))];
  };
  return [
    figureColumn('Calls', (row) => row.calls), figureColumn('Errors', (row) => row.errorRate.rate, rate),
    figureColumn('Median', (row) => row.p50Ms, duration), figureColumn('p95', (row) => row.p95Ms, duration),
  ];
}

// A session's page has every call in its event list. A history's has a summary of each tool.
const toolPlace = (name) => (data.session ? { tool: name } : { calls: name });
const toolErrorsPlace = (name) => (data.session ? { tool: name, events: 'failed' } : { calls: name });

function toolsSection() {
  const tools = data.tools;
  const servers = [...(data.mcp.servers ?? []), data.mcp.unknownServer].filter(Boolean);
  if (!tools.rows?.length && servers.length === 0) return null;
  return section('tools', 'Tools',
    tools.rows?.length > 0 && card('Calls by tool', table([
      linkedColumn(nameColumn('Tool', (row) => row.name), (row) => toolPlace(row.name)), ...callStatColumns((row) => toolErrorsPlace(row.name)),
      linkedColumn(figureColumn('Result tokens', (row) => row.resultTokens, whyTokens), (row) => sourcePlace('toolResult', row.name)),
      figureColumn('Largest', (row) => row.maxResultTokens, whyTokens),
    ], tools.rows, { sorted: 1 }), partialNote(tools.rows.length, tools.rowCount, 'tools'), toolsCaveats(tools)),
    data.history && drawer('calls', 'tools', toolDetail),
    servers.length > 0 && [toolsServers(servers), drawer('server', 'tools', (name) => serverDetail(servers, name))],
    tools.failures?.length > 0 && toolsFailures(tools));
}

function toolDetail(name) {
  const row = data.tools.rows?.find((row) => row.name === name);
  if (!row) return ['No such tool', muted('This report has no calls of that tool.')];
  const failures = (data.tools.failures ?? []).filter((f) => f.tool === name);
  const latest = (data.failedCalls ?? []).filter((f) => f.tool === name);
  const sources = [['toolResult', 'its results'], ['toolCall', 'its arguments']].filter(([kind]) => sourcePlace(kind, name));
  return [
    `${name}: ${fmt.plural(row.calls, 'call')}, ${fmt.plural(row.errors, 'error')}`,
    failures.length > 0 && [failuresTable(failures, 5), partialNote(failures.reduce((sum, f) => sum + f.count, 0), row.errors, 'errors in these groups')],
    latest.length > 0 && [
      table([{ title: 'Latest errors', wide: true, cell: (f) => fmt.time(f.timestamp) }, { title: 'At', cell: (f) => placeLabel(f.file, f.line) }], latest),
      !data.detail && needsDetail('what the failures said')],
    sources.map(([kind, what]) => h('p', null, link(sourcePlace(kind, name), `The costliest of ${what}`))),
  ];
}

function toolsCaveats({ total, untimed, incompleteNested }) {
  const notes = [
    'Tokens are characters ÷ 4, and count each result once, however often it was sent.',
    total.nested > 0 && `Unlike the summary, counts include ${fmt.plural(total.nested, 'nested call')}.`,
    incompleteNested > 0 && 'Some lists of nested calls are incomplete, so counts may be low.',
    total.upperBounds > 0 && '≤ is the time from a call to its result, with any wait for approval.',
    untimed > 0 && `Durations leave out ${fmt.plural(untimed, 'call')} with no known time.`,
    total.unfinished > 0 && `Rates leave out ${fmt.plural(total.unfinished, 'unfinished call')}.`,
  ].filter(Boolean);
  return muted(notes.join(' '));
}

const serverPlace = (server) => ({ server: server.name || '?' });
const schemaColumn = () => figureColumn('Schema tokens', (s) => s.schemaTokens, (n) => n != null && whyTokens(n));

function toolsServers(servers) {
  return card('MCP servers', table([
    linkedColumn(nameColumn('Server', (s) => s.name || null), serverPlace), { title: 'Reached by', cell: (s) => s.reach.join(', ') }, ...callStatColumns(serverPlace),
    figureColumn('Tools never called', (s) => s.neverCalled, (n, s) => s.declared > 0 && `${fmt.count(n)} of ${fmt.count(s.declared)}`),
    linkedColumn(schemaColumn(), (s) => s.schemaTokens > 0 && sourcePlace('mcpSchema', s.name)),
  ], servers));
}

// calledAs is the name that a server's tool has among the calls: its own, or that of the proxy that reached it.
function calledAs(tool) {
  const plain = (name) => name.toLowerCase().replace(/^mcp_+/, '').replace(/[^a-z0-9]+/g, '_');
  const names = (data.tools.rows ?? []).map((row) => row.name);
  return tool.calls > 0 && (names.find((name) => plain(name) === plain(`${tool.server}_${tool.name}`)) ??
    names.find((name) => name === 'mcp' && tool.reach.includes('proxy')));
}

function serverDetail(servers, name) {
  const server = servers.find((s) => serverPlace(s).server === name);
  if (!server) return ['No such server', muted('This report has no MCP server of that name.')];
  const tools = (data.mcp.tools ?? []).filter((tool) => (tool.server || null) === (server.name || null));
  const at = (place) => (tool) => calledAs(tool) && place(calledAs(tool));
  return [
    `${server.name || 'Unknown server'}: ${fmt.plural(server.calls, 'call')}, ${fmt.plural(server.errors, 'error')}`,
    tools.length > 0 && table([linkedColumn(nameColumn('Its tool', (tool) => tool.name), at(toolPlace)), ...callStatColumns(at(toolErrorsPlace)), schemaColumn()], tools),
    tools.some((tool) => calledAs(tool) === 'mcp') && muted('Calls through the proxy are listed under the tool mcp, with those of other servers.'),
    partialNote(data.mcp.tools?.length ?? 0, data.mcp.toolCount, 'MCP tools'),
  ];
}

function failureSubject({ subject, subjectCount }) {
  return subject && subjectCount > 1 ? `${subject} (latest of ${subjectCount})` : subject;
}

function failuresTable(failures, top) {
  return table([
    linkedColumn(nameColumn('Tool', (f) => f.tool, false), (f) => toolErrorsPlace(f.tool)),
    failures.some((f) => f.message) && nameColumn('Message', (f) => f.message),
    failures.some((f) => f.subject) && nameColumn('Command or path', failureSubject),
    figureColumn('Times', (f) => f.count), data.history && figureColumn('Sessions', (f) => f.sessionCount),
    { title: 'Example', cell: (f) => placeLabel(f.file, f.line) },
  ].filter(Boolean), failures, { top });
}

function toolsFailures({ failures, failureCount, ungroupedFailures }) {
  return fill(card('What failed', failuresTable(failures, 5), partialNote(failures.length, failureCount, 'kinds of failure'),
    ungroupedFailures > 0 && muted(`There are too many kinds of failure: ${fmt.plural(ungroupedFailures, 'call')} went ungrouped.`)), { id: 'failures' }, []);
}
