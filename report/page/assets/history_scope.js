// The scope of a history, as in #workspace=~/api&person=ann&model=p/m&since=2026-07-01&until=2026-07-07.
// Its figures are sums of the slices that days.go describes.

const scopeKeys = ['workspace', 'person', 'model', 'since', 'until'];
const scopeLink = (narrower, ...children) => link({ section: 'spend', ...narrower }, children);
let scopeAll;

function historySlices() {
  const { slices, words, workspaces, people } = data.history.days;
  return (scopeAll ??= (slices ?? []).map(([spend, tools, session, at, person, day, model, last, messages, errors, prompts, failed, calls, results, failedResults]) => ({
    session, workspace: workspaces[at].label, within: workspaces[at].within.map((i) => workspaces[i].label), person: people[person].label,
    day: words[day], model: words[model], last, messages, errors, prompts, failed, calls, results, failedResults,
    spend: (spend ?? []).map(([billed, cost, tokens, output, read, unpriced, requests, estimate]) => (
      { model: words[billed], workspace: workspaces[at].label, day: words[day], cost, tokens, output, read, unpriced, requests, estimate })),
    tools: (tools ?? []).map(([name, calls, errors, unfinished, tokens, largest]) => ({ name: words[name], calls, errors, unfinished, tokens, largest })),
  })));
}

// onScope calls draw(slices, scope) now and whenever the scope changes. scope is null for the whole history.
function onScope(draw) {
  address.keep(scopeKeys, (workspace, person, model, since, until) => draw(
    historySlices().filter((s) => (!workspace || s.within.includes(workspace)) && (!person || s.person === person) && (!model || s.model === model) &&
      (!since || s.day >= since) && (!until || (s.day && s.day <= until))),
    workspace || person || model || since || until ? { workspace, person, model, since, until } : null));
}

const totalOf = (rows, field) => rows.reduce((sum, row) => sum + row[field], 0);
const mostOf = (rows, field) => rows.reduce((most, row) => Math.max(most, row[field]), 0);
const spendOf = (slices) => slices.flatMap((s) => s.spend);
const spendSum = (rows) => Object.fromEntries(['cost', 'tokens', 'output', 'read', 'unpriced', 'requests', 'estimate'].map((field) => [field, totalOf(rows, field)]));
const spendAmount = (sum, measure = 'cost') => (measure === 'tokens' ? fmt.tokens(sum.tokens) : fmt.spend({ cost: sum.cost, unpricedTokens: sum.unpriced }));

// spendSums adds rows up by a field, the largest first.
const spendSums = (rows, field, measure = 'cost') => [...Map.groupBy(rows, (row) => row[field])]
  .map(([key, parts]) => ({ key, ...spendSum(parts) })).sort((a, b) => b[measure] - a[measure] || b.tokens - a.tokens);

// spendName links to a narrower scope, where there is one: a model that only sub-agents or tools used is in none.
// It rewords Pi's key for spend with no model, which would pass for a provider's model.
const spendLabel = (key) => (key === 'Tools/summaries' ? '(no model)' : key);
const spendName = (noun, key) => (historySlices().some((s) => s[noun] === key) ? scopeLink({ [noun]: key }, key) : spendLabel(key));
const spendColumns = () => [figureColumn('Cost', (sum) => sum.cost, (_, sum) => spendAmount(sum)), figureColumn('Tokens', (sum) => sum.tokens, fmt.tokens), figureColumn('Requests', (sum) => sum.requests)];

const scopeWords = ({ workspace, person, model, since, until }) => dottedText(workspace, person, model, since === until ? since : [since && `from ${since}`, until && `to ${until}`].filter(Boolean).join(' '));

// scopeCommand makes the page of a scope. A flag that is given twice has its later value, so a date is given only if it narrows.
function scopeCommand({ workspace, person, model, since, until }) {
  const { command, people, workspaces } = data.history.days;
  const own = people.find((p) => p.label === person)?.command;
  const path = workspaces.find((w) => w.label === workspace)?.path ?? workspace ?? (person && !own && '~');
  const isPartOfAnother = model && historySlices().some((s) => s.model !== model && s.model.toLowerCase().includes(model.toLowerCase()));
  const quoted = (word) => word.replace(/^(~\/|~$)?(.*)$/s, (_, home = '', rest) => home + (/^[\w./:@+-]*$/.test(rest) ? rest : `'${rest.replaceAll("'", "'\\''")}'`));
  const narrows = (flag, isOut) => !command.includes(flag) || historySlices().some(isOut);
  const flags = { workspace: path, model: isPartOfAnother ? `^${model}$` : model, since: narrows('--since', (s) => s.day < since) && since, until: narrows('--until', (s) => s.day > until) && until };
  return [
    commandBox([(own || command).replace(path ? / -A\b/ : /$/, ''), ...Object.entries(flags).filter(([, value]) => value).map(([name, value]) => `--${name} ${quoted(value)}`),
      data.detail ? '--detail --output scope.html' : '--output scope.html'].join(' ')),
    /(^| )~/.test(`${path} ${own}`) && new Set(historySlices().map((s) => s.person)).size > 1 && muted('For someone else’s work, write that person’s home folder in place of ~.'),
  ];
}

function scopeSection() {
  const choices = (field) => [...new Set(historySlices().map((s) => s[field]).filter(Boolean))].sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  const days = choices('day');
  const controls = scopeKeys.map((key, i) => h(i < 3 ? 'select' : 'input', {
    id: `scope-${key}`, ...(i >= 3 && { type: 'date', min: days[0], max: days.at(-1) }),
    onchange: ({ target }) => (i < 3 ? address.go({ [key]: target.value }) : address.set(key, target.value)), // a date changes with each digit
  }));
  const clear = h('button', { type: 'button', id: 'scope-clear', onclick: () => address.go({ section: 'scope', ...Object.fromEntries(scopeKeys.map((key) => [key, null])) }) }, 'Whole history');
  onScope((_, scope) => {
    clear.disabled = !scope;
    scopeKeys.forEach((key, i) => {
      const value = scope?.[key] ?? '';
      if (i < 3) controls[i].replaceChildren(...[...new Set(['', ...choices(key), value])].map((choice) => h('option', { value: choice }, choice || 'All')));
      if (controls[i].value !== value) controls[i].value = value;
    });
  });
  return section('scope', 'Scope', h('div', { class: 'controls' }, ['Project', 'Person', 'Model', 'From', 'To'].map((title, i) => h('label', null, title, controls[i])), clear));
}

function scopeTiles(slices) {
  const [sum, sessions] = [spendSum(spendOf(slices)), new Set(slices.map((s) => s.session))];
  const [failed, errors, results] = ['failed', 'failedResults', 'results'].map((field) => totalOf(slices, field));
  const to = (id, text) => (document.getElementById(id) ? link({ section: id }, text) : sectionLink([id], text));
  return [h('div', { class: 'tiles' },
    tile('Cost', to('spend', spendAmount(sum)), sum.unpriced > 0 ? 'without unpriced tokens' : 'at list prices'),
    tile('Tokens', to('spend', fmt.tokens(sum.tokens)), `${fmt.tokens(sum.output)} of them output`),
    tile('Sessions', to('sessions', (sessions.has(-1) ? '≥' : '') + fmt.count(sessions.size))),
    tile('Requests', to('spend', fmt.count(sum.requests)), `for ${fmt.plural(totalOf(slices, 'prompts'), 'prompt')}${failed > 0 ? `; ${fmt.count(failed)} more failed` : ''}`),
    tile('Tool calls', to('tools', fmt.count(totalOf(slices, 'calls'))), results > 0 && `${fmt.percent(errors / results)} errors: ${fmt.count(errors)} of ${fmt.plural(results, 'result')}`),
    tile('Read from cache', fmt.percent(sum.tokens > sum.output ? sum.read / (sum.tokens - sum.output) : null), `of ${fmt.tokens(sum.tokens - sum.output)} prompt tokens`)),
  sum.unpriced > 0 && muted(`${fmt.tokens(sum.unpriced)} tokens have no price and are not in the cost.`, sum.estimate > 0 && ` Those with a list price would cost an estimated ${fmt.cost(sum.estimate)}.`)];
}

function scopeTools(slices) {
  const rows = [...Map.groupBy(slices.flatMap((s) => s.tools), (use) => use.name)].sort(([a, x], [b, y]) => totalOf(y, 'calls') - totalOf(x, 'calls') || a.localeCompare(b));
  const nested = totalOf(slices.flatMap((s) => s.tools), 'calls') - totalOf(slices, 'calls');
  const column = (title, field, format, sum = totalOf) => figureColumn(title, ([, uses]) => sum(uses, field), format);
  const [rate, size] = [([, uses]) => totalOf(uses, 'errors') / (totalOf(uses, 'calls') - totalOf(uses, 'unfinished') || NaN), (n) => (n > 0 ? `~${fmt.tokens(n)}` : '')];
  return card('Calls by tool', rows.length === 0 ? muted('No tool was called in this scope.') : table([
    nameColumn('Tool', ([name]) => name), column('Calls', 'calls'), column('Errors', 'errors'), figureColumn('Error rate', (row) => (rate(row) >= 0 ? rate(row) : null), fmt.percent),
    column('Result tokens', 'tokens', size), column('Largest', 'largest', size, mostOf),
  ], rows, { sorted: 1 }), nested > 0 && muted(`Counts include ${fmt.plural(nested, 'nested call')}, whose results are not stored.`));
}

// scoped makes a section heed the scope. With own(slices), that takes the place of its content, and `lacks` names
// what then goes missing. Without, the section says that it covers the whole history.
function scoped(part, own, lacks) {
  const box = h('div', { class: 'in-scope' });
  part?.firstChild.after(box);
  onScope((slices, scope) => {
    part?.classList.toggle('narrowed', Boolean(own && scope));
    box.hidden = !scope;
    box.replaceChildren();
    if (scope) fill(box, null, [own && [muted(`Only ${scopeWords(scope)}.`), own(slices)],
      h('div', { class: own ? 'muted' : 'notice caution' }, own ? `For ${lacks} in this scope, make its own page:` : 'This section covers the whole history, not the scope. For the scope, make its own page:', scopeCommand(scope))]);
  });
  return part;
}
