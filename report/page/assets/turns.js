// The conversation: a ranking of turns, and the turns in order. It owns #turn=N and #line=N.
// Only some turns are drawn at a time, and a turn's steps only once it is opened.

const turnTitle = (turn) => (turn.turn === 0 ? 'Opening' : `Turn ${turn.turn}`);
const turnPrompt = (turn) => (turn.turn === 0 ? toned('muted', 'Before the first prompt') : turn.prompt || toned('muted', turn.parts.find((step) => step.kind === 'prompt')?.text));
const isRanked = (turn) => turn.turn > 0 || turn.requests + turn.failures + turn.cost > 0; // an opening mostly holds only settings
const tokenChange = orUnknown((n) => (n < 0 ? '−' : '+') + fmt.tokens(Math.abs(n)));
const countIfAny = (n, noun) => n > 0 && fmt.plural(n, noun);

let eventLines, stepLines;

// hasEventAt tells whether the event list holds an entry. It has only the branch that Pi would resume.
function hasEventAt(line) {
  eventLines ??= new Set((data.session.events ?? []).map((event) => event.line));
  return eventLines.has(line);
}

// stepsByLine has, for each line of the conversation, its first step or the result there.
const stepsByLine = () => (stepLines ??= new Map((data.session.turns ?? []).flatMap((turn) => turn.parts)
  .flatMap((step) => [step, step.result ?? step]).reverse().map((step) => [step.line, step])));

// A line outside the page's range is shown as plain text.
const hasLine = (line) => stepsByLine().has(line) || hasEventAt(line);
const lineLink = (line, text = `line ${line}`) => (hasLine(line) ? link({ line }, text) : text);

// stretch draws a run of at most `size` items, with buttons that extend it either way.
// Its elementOf(item) moves the run to an item if need be, and setItems starts afresh.
function stretch(items, size, noun, draw) {
  const drawn = new Map();
  const elements = (from, to) => items.slice(from, to).map((item) => drawn.get(item) ?? drawn.set(item, draw(item)).get(item));
  const body = h('div', { class: 'stretch' });
  const [earlier, later] = [-1, 1].map((way) => h('button', { type: 'button', class: way < 0 ? 'earlier' : 'later', onclick: () => extend(way) }));
  let [first, end] = [0, 0];

  function label() {
    [earlier.hidden, later.hidden] = [first === 0, end === items.length];
    earlier.textContent = `Show earlier ${noun} (${fmt.count(first)})`;
    later.textContent = `Show later ${noun} (${fmt.count(items.length - end)})`;
  }

  function extend(way) {
    const [from, to] = way < 0 ? [Math.max(first - 4 * size, 0), first] : [end, Math.min(end + 4 * size, items.length)];
    const added = elements(from, to);
    body[way < 0 ? 'prepend' : 'append'](...added);
    [first, end] = [Math.min(first, from), Math.max(end, to)];
    label();
    const next = added.at(way < 0 ? -1 : 0); // the button may be gone, or far away
    next.tabIndex = -1;
    next.focus();
  }

  function startAt(i) {
    first = Math.max(0, Math.min(i, items.length - size));
    end = Math.min(first + size, items.length);
    body.querySelector('.revealed')?.classList.remove('revealed'); // or it would return with the mark
    body.replaceChildren(...elements(first, end));
    label();
  }

  startAt(0);
  return Object.assign([earlier, body, later], {
    setItems(next) { items = next; startAt(0); },
    elementOf(item) {
      const i = items.indexOf(item);
      if (i < first || i >= end) startAt(i - 2);
      return drawn.get(item);
    },
  });
}

// turnRanking is a table with no rows yet, and bars to the scale of the dearest of turns.
function turnRanking(turns) {
  const dearest = turns.reduce((most, turn) => Math.max(most, turn.cost), 0);
  const figure = (title, value, format = fmt.count) => ({ title, number: true, sort: value, cell: (turn) => format(value(turn)) });
  return table([
    { title: h('span', null, 'Turn'), sort: (turn) => turn.turn, cell: (turn) => link({ turn: turn.turn }, turnTitle(turn)) },
    { title: 'Cost', number: true, sort: (turn) => (turn.cost === 0 && turn.unpricedTokens > 0 ? null : turn.cost), cell: fmt.spend },
    { title: '', cell: (turn) => bar(turn.cost / dearest) },
    data.detail ? { title: 'Prompt', wide: true, cell: turnPrompt }
      : { title: 'Started', wide: true, cell: (turn) => fmt.time(turn.timestamp) },
    figure('Requests', (turn) => turn.requests), figure('Calls', (turn) => turn.calls),
    figure('Failures', (turn) => turn.failures, (n) => h('span', { class: n ? 'bad' : 'muted' }, fmt.count(n))),
    figure('Growth', (turn) => turn.growth, tokenChange),
  ], [], { top: 5, sorted: 1 });
}

function turnSummary(turn) {
  return h('summary', null,
    h('b', { class: 'turn-number' }, turnTitle(turn)),
    h('span', { class: 'turn-prompt' }, turnPrompt(turn)),
    h('b', { class: 'turn-cost' }, fmt.spend(turn)),
    stepFacts(turn.timestamp && fmt.time(turn.timestamp), ...(turn.facts ?? []).map(wordedFact),
      toned('warn', turn.cost > 0 && turn.unpricedTokens > 0 && `${fmt.tokens(turn.unpricedTokens)} tokens have no price`)));
}

// turnEntries groups the steps of a turn or a sub-agent by entry: a reply is its heading and then its parts.
function turnEntries(turn) {
  const entries = [];
  for (const step of turn.parts) {
    const last = entries.at(-1);
    if (last?.[0].kind === 'reply' && last[0].line === step.line && step.kind in replyParts) last.push(step);
    else entries.push([step]);
  }
  return entries;
}

const stepIsAt = (step, line) => step.line === line || step.result?.line === line;

// turnElement has a method elementAt(line), which draws and returns one of its entries.
function turnElement(turn, opened) {
  const summary = turnSummary(turn);
  const box = h('details', { class: 'turn', 'data-turn': turn.turn, ontoggle: () => box.open && draw() }, summary);
  let entries, run;
  summary.addEventListener('click', () => address.note(box.open ? {} : { turn: turn.turn }));

  function draw() {
    opened();
    if (run) return;
    entries = turnEntries(turn);
    run = stretch(entries, 50, 'entries', (entry) => entryElement(entry));
    const failures = turn.parts.flatMap((step) => (step.kind === 'failure' ? step.line : resultFailed(step.result) || step.result?.nested ? step.result.line : []));
    box.append(h('div', { class: 'turn-body' },
      failures.length > 0 && h('p', { class: 'turn-failures' }, h('span', { class: 'bad' }, 'Failed at'), failures.map((line) => link({ line }, `line ${line}`))),
      turn.stepsBefore > 0 && h('p', { class: 'notice' }, `${fmt.plural(turn.stepsBefore, 'step')} of this turn did not fit in the page. To read them, run `,
        h('code', null, turn.turn ? `piscope show --turns ${turn.turn}` : 'piscope show'), ' on the same file.'),
      run));
  }

  box.elementAt = (line) => {
    draw();
    const element = run.elementOf(entries.find((entry) => entry.some((step) => stepIsAt(step, line))));
    return element.matches(`[data-line="${line}"]`) ? element : element.querySelector(`[data-line="${line}"]`);
  };
  return box;
}

function agentsCard() {
  const runs = [...stepsByLine().values()].flatMap((step) => (step.agents ?? []).map((agent) => ({ ...agent, line: step.line })));
  return runs.length > 0 && fill(card('Sub-agents', table([
    { title: 'Name', wide: true, cell: (run) => link({ line: run.line }, run.name || 'unnamed') },
    ...['Model', 'Status', 'Cost'].map((title, i) => ({ title, cell: (run) => wordedFact(run.facts[i]) })),
  ], runs.sort((a, b) => a.line - b.line), { top: 5 })), { id: 'agents' }, []);
}

function conversationSection() {
  const turns = data.session.turns ?? [];
  const absent = h('p', { id: 'turn-absent', class: 'notice', hidden: true });
  const failing = turns.filter((turn) => turn.failures > 0);
  const ranking = turnRanking(turns);
  const list = stretch([], 12, 'turns', (turn) => turnElement(turn, () => { lastOpened = turn.turn; }));
  const count = h('span', { id: 'turn-count', class: 'muted', role: 'status' });
  const onlyFailed = h('button', { type: 'button', id: 'turns-failed', hidden: failing.length === 0, onclick: () => address.set('turns', shown === failing ? null : 'failed') },
    `Only turns with failures (${fmt.count(failing.length)})`);
  let shown, lastOpened;

  function filter(failed) {
    shown = failed ? failing : turns;
    onlyFailed.setAttribute('aria-pressed', failed);
    const cost = fmt.spend({ cost: shown.reduce((sum, t) => sum + t.cost, 0), unpricedTokens: shown.reduce((sum, t) => sum + t.unpricedTokens, 0) });
    count.textContent = `${fmt.plural(shown.filter((t) => t.turn > 0).length, 'turn')}, ${cost}${failing.length ? '' : ', no failures'}`;
    ranking.setRows(shown.filter(isRanked).sort((a, b) => b.cost - a.cost || b.tokens.total - a.tokens.total));
    list.setItems(shown);
    const reading = shown.find((turn) => turn.turn === lastOpened);
    if (reading) list.elementOf(reading);
  }

  function open(turn) {
    absent.hidden = true;
    if (!shown.includes(turn)) address.set('turns', null);
    return Object.assign(list.elementOf(turn), { open: true });
  }

  function lack(...words) {
    absent.replaceChildren(...words);
    absent.hidden = false;
    if (absent.isConnected) reveal(absent);
  }

  address.on('turn', (number) => {
    const turn = turns.find((t) => String(t.turn) === number);
    if (turn) reveal(open(turn));
    else lack(`This page has no turn ${number}.`);
  });
  address.on('line', (value) => {
    const line = Number(value);
    const turn = turns.find((t) => t.parts.some((step) => stepIsAt(step, line)));
    if (turn) reveal(open(turn).elementAt(line));
    else if (hasEventAt(line)) location.replace(address.href({ ...address.kept(), raw: line })); // so that Back does not land here again
    else lack(`This page has no entry at line ${value}. It may be the header, a record with no conversation, or outside the page's range. To see it, run `,
      h('code', null, `piscope show FILE:${value}`), '.');
  }, () => { absent.hidden = true; });

  if (turns.length === 0) return section('conversation', 'Conversation', absent, card(null, muted('No conversation was recorded in the range of this report.')));
  address.keep('turns', (value) => filter(value === 'failed' && failing.length > 0));
  return section('conversation', 'Conversation', absent,
    h('div', { class: 'controls' }, onlyFailed, count),
    turns.filter(isRanked).length > 1 && h('div', { id: 'turn-ranking', class: 'card' }, h('h3', null, 'Costliest turns'), ranking),
    agentsCard(),
    h('div', { id: 'turn-list', class: 'card' }, h('h3', null, 'Turns in order'), !data.detail && needsDetail('the text of the turns'), list,
      h('small', { class: 'muted' }, 'A turn is a prompt and all that follows it up to the next. Context is the size after a reply, its output included, and growth is the change in that. A failed request ended in an error or an abort with no tokens, and a stopped reply did so after using some. Sizes marked ~ are estimated as characters ÷ 4.')));
}
