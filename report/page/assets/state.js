// The State panel: what the model was given at the end of the session.

function stateSection() {
  const exported = data.session.exports?.[0];
  const views = exported ? [exportedPromptTab, exportedToolsTab, exportedContextTab] : [statePromptTab, stateToolsTab, stateContextTab];
  return section('state', 'State',
    muted(exported ? 'What Pi had loaded when the export was made.' : 'What the model was given at the last entry.'),
    stateTabs([['prompt', 'System prompt'], ['tools', 'Tools'], ['context', 'Context']].map(([id, title], i) => (
      { id, title, content: views[i](exported ?? data.session) }))));
}

function stateTabs(items) {
  const panels = items.map(({ id, content }) => h('div', {
    id: `state-${id}`, class: 'state-panel', role: 'tabpanel', 'aria-labelledby': `state-tab-${id}`, tabindex: 0,
  }, content));
  const tabs = items.map(({ id, title }, i) => h('button', {
    type: 'button', id: `state-tab-${id}`, role: 'tab', 'aria-controls': `state-${id}`, onclick: () => pick(i), onkeydown: (key) => press(key, i),
  }, title));

  function choose(chosen) {
    tabs.forEach((tab, i) => {
      tab.setAttribute('aria-selected', i === chosen);
      tab.tabIndex = i === chosen ? 0 : -1;
      panels[i].hidden = i !== chosen;
    });
  }

  function pick(i) {
    choose(i);
    address.note({ state: items[i].id });
  }

  function press(key, i) {
    const last = tabs.length - 1;
    const next = { ArrowRight: i === last ? 0 : i + 1, ArrowLeft: i === 0 ? last : i - 1, Home: 0, End: last }[key.key];
    if (next === undefined || key.altKey || key.metaKey) return;
    key.preventDefault();
    pick(next);
    tabs[next].focus();
  }

  choose(0);
  address.on('state', (id) => {
    const i = Math.max(0, items.findIndex((item) => item.id === id));
    choose(i);
    reveal(tabs[i]);
  });
  return [h('div', { class: 'state-tabs', role: 'tablist', 'aria-label': 'State' }, tabs), panels];
}

const stateEstimate = (tokens) => marked('~', fmt.tokens(tokens));
const stateColumns = (...cards) => h('div', { class: 'columns' }, cards);
const stateStack = (...cards) => h('div', { class: 'state-panel' }, cards);
const stateLineColumn = { title: 'At', cell: (row) => row.line > 0 && placeLabel(row.file, row.line), sort: (row) => row.line };
const stateCountColumn = (title, key) => ({ title, number: true, cell: (row) => fmt.count(row[key]), sort: (row) => row[key] });

// stateSizes is a card of rows that have estimated tokens, with any extra columns.
function stateSizes(title, heading, rows, { name = (row) => row.name, extra = [], note } = {}) {
  if (!rows?.length) return card(title, muted('None.'));
  const most = rows.reduce((n, row) => Math.max(n, row.tokens), 0);
  return card(title, table([
    { title: heading, wide: true, cell: name, sort: name },
    ...extra,
    { title: 'Tokens', number: true, cell: (row) => stateEstimate(row.tokens), sort: (row) => row.tokens },
    { title: '', cell: (row) => bar(row.tokens / most) },
  ], rows), note && muted(note));
}

function statePromptTab({ resources, context }) {
  if (!resources.promptRecorded) return card(null, muted('Not recorded: this file does not hold the system prompt.'));
  const text = resources.prompt
    ? h('pre', { class: 'state-prompt', tabindex: 0, role: 'group', 'aria-label': 'System prompt' }, resources.prompt)
    : muted('Not recorded: this file does not hold the text of the prompt.');
  return stateColumns(
    card('Text', data.detail ? text : needsDetail('the text of the system prompt')),
    context?.sections?.length
      ? stateSizes(`Sections · ${stateEstimate(resources.promptTokens)} tokens`, 'Section', context.sections)
      : card('Sections', muted('Not recorded.')));
}

function stateToolsTab({ resources }) {
  const { tools, loadStatus } = resources;
  const inactive = loadStatus?.inactiveTools?.length > 0 && card('Registered but not active', h('p', null, loadStatus.inactiveTools.join(', ')));
  if (!resources.promptRecorded && !tools?.length) {
    return [card(null, muted('Not recorded: this file does not list the tools, skills or memory files that the model was given.')),
      loadStatus?.activeTools?.length > 0 && card('Active by the last load status', h('p', null, loadStatus.activeTools.join(', '))), inactive];
  }
  return stateColumns(
    tools?.length
      ? stateSizes(`${fmt.plural(tools.length, 'declared tool')} · ${stateEstimate(resources.toolTokens)} tokens`, 'Tool', tools, { extra: [linkedColumn(stateCountColumn('Calls', 'calls'), (row) => hasCallOf(row.name) && { tool: row.name })] })
      : card('Declared tools', muted('No tool declaration was recorded.')),
    stateStack(
      resources.promptRecorded && stateSizes('Skills', 'Skill', resources.skills, { extra: [stateCountColumn('Uses', 'uses')] }),
      resources.promptRecorded && stateSizes('Memory files', 'File', resources.memoryFiles), inactive));
}

const stateItemKinds = new Map(Object.entries({
  user: 'User text', reply: 'Reply text', thinking: 'Thinking', toolCall: 'Tool arguments', toolResult: 'Tool results',
  image: 'Images', summary: 'Summary', userCommand: 'User command', extension: 'Extension text',
}));

function stateItemName({ kind, name, subject }) {
  return [stateItemKinds.get(kind) ?? kind, [name, subject].filter(Boolean).join(' ')].filter(Boolean).join(': ');
}

// stateSizesNote says why an item has another size among the costliest.
function stateSizesNote(largest) {
  const twin = (item) => data.why.items?.find((other) => ['line', 'kind', 'name', 'subject'].every((key) => other[key] === item[key]));
  const item = largest.find((item) => twin(item) && fmt.tokens(twin(item).tokens) !== fmt.tokens(item.tokens));
  return ['Sizes here are characters ÷ 4. The chart and the costliest items scale them to the provider’s counts',
    item && [', so line ', item.line, ` is ${stateEstimate(item.tokens)} here and ${stateEstimate(twin(item).tokens)} there`], '.'];
}

function stateContextTab({ context }) {
  if (!context) return card(null, muted('Not recorded: this file does not hold the size of the context.'));
  const mark = context.estimated ? '~' : '';
  return [
    h('div', { class: 'tiles' },
      tile('Tokens in context', mark + fmt.count(context.total), context.estimated ? 'estimated: no reply measured it' : context.total === context.piTokens && 'as Pi counts it'),
      tile('Window', context.window == null ? 'Not recorded' : fmt.count(context.window) + (context.windowSource === 'requests' ? ' or more' : ''), context.model),
      context.used != null && tile('Used', mark + fmt.percent(context.used), context.free != null && `${mark}${fmt.tokens(context.free)} tokens free${context.buffer ? ' before compaction' : ''}`)),
    context.pruned && muted(`~${fmt.tokens(context.pruned.tokens)} tokens of tool results are left out here: from line ${context.pruned.line} on, requests measured less than the file holds. Most likely an extension prunes them; which ones is an estimate.`),
    stateColumns(
      stateSizes('Message parts', 'Part', context.messageParts, { name: stateItemName }),
      stateSizes('Largest items', 'Item', context.largest, { name: stateItemName, extra: [stateLineColumn], note: stateSizesNote(context.largest ?? []) })),
  ];
}

function exportedPromptTab() {
  return card(null, muted('Not recorded: a debug export does not hold the system prompt.'));
}

// exportedList is a card of what an export names. It may count more than it names.
function exportedList(title, rows, count, extra = []) {
  const heading = count == null ? title : `${title} · ${fmt.count(count)}`;
  if (!rows?.length) return card(heading, muted(count === 0 ? 'None.' : 'The names are not recorded in this export.'));
  const hasSources = rows.some((row) => row.source && row.source !== row.name);
  return card(heading, table([
    { title: 'Name', wide: !hasSources, cell: (row) => row.name, sort: (row) => row.name },
    hasSources && { title: 'From', wide: true, cell: (row) => row.source },
    ...extra,
  ].filter(Boolean), rows), count > rows.length && muted(`The export names ${fmt.count(rows.length)} of them.`));
}

function exportedToolsTab({ resources, context }) {
  const tools = resources?.tools?.length ? resources.tools : context?.selectedTools?.map((name) => ({ name, active: true }));
  const declared = { title: 'Declared', cell: (row) => (row.active == null ? '?' : row.active ? 'yes' : 'no') };
  return stateColumns(
    stateStack(exportedList('Registered tools', tools, resources?.toolCount, [declared]), exportedList('Commands', resources?.commands, resources?.commandCount)),
    stateStack(exportedList('Skills', resources?.skills, resources?.skillCount), exportedList('Memory files', context?.memoryFiles)));
}

function exportedContextTab({ context }) {
  const said = (value, format = String) => (value == null ? 'Not recorded' : format(value));
  return card(null, eventFactList([
    ['Model', said(context?.model)],
    ['Thinking', said(context?.thinkingLevel)],
    ['Messages', said(context?.messages, fmt.count)],
    ['Their size', said(context?.messageBytes, (n) => `~${fmt.bytes(n)}`)],
    ['Tokens and window', 'Not recorded in a debug export'],
  ]));
}
