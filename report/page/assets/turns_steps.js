// The entries of an open turn, and their text.

const toned = (tone, text) => text && h('span', { class: tone }, text);
const wordedFact = ({ text, tone }) => toned(tone, text);
const stepFacts = (...facts) => h('span', { class: 'step-facts' }, facts.filter(Boolean).map((fact) => h('span', null, fact)));
const stepCost = (step) => (step.cost || step.unpricedTokens) && h('b', { class: 'step-cost' }, step.cost ? fmt.cost(step.cost) : 'no price');
const stepSize = (step) => [step.size && `~${fmt.tokens(step.size)} tokens`, countIfAny(step.images, 'image')];

// stepPlace links to an entry and to its JSON. Back from there returns to the entry.
function stepPlace(line, file) {
  if (file) return h('span', { class: 'step-place muted' }, `${file}:${line}`);
  return h('span', { class: 'step-place' }, link({ line }, `line ${line}`), data.detail && hasEventAt(line) && h('a', {
    class: 'step-raw', href: address.href({ raw: line }), 'aria-label': `JSON of line ${line}`, onclick: () => address.note({ line }),
  }, 'JSON'));
}

const stepHead = (title, facts, place) => h('div', { class: 'step-head' }, h('span', { class: 'step-title' }, title), stepFacts(...facts), place);

// How many lines of a text's start and end show until the reader asks for all.
const firstSight = { prose: [24, 6], aside: [4, 0], code: [14, 4], output: [4, 4], failed: [6, 10] };
const sightWidth = 200; // characters allowed for each of those lines

function diffLines(text) {
  const kinds = { '+': 'added', '-': 'removed', '@': 'hunk' };
  return text.split('\n').map((line) => h('span', { class: `diff-line ${kinds[line[0]] ?? ''}` }, line, '\n'));
}

// sharedText is a text that the page holds once, in a payload.
function sharedText({ payload, path }) {
  return path.reduce((value, key) => value?.[key], payloadAt(payload))?.replace(/^[\r\n]+/, '').trimEnd();
}

// stepText shows the start and the end of a text, and on request all that the page holds of it.
function stepText(step, look, file = 'FILE') {
  const [text, end] = [(step.shared ? sharedText(step.shared) : step.text) ?? '', step.end ?? ''];
  if (!text && !end) return null;
  const piece = (part) => part && h('pre', null, step.diff ? diffLines(part) : part);
  const box = h('div', { class: `step-text ${look}` });
  const whole = () => [piece(text), step.omitted && h('p', { class: 'step-gap muted' },
    `${step.omittedLines > 1 ? fmt.plural(step.omittedLines, 'line') : fmt.plural(step.omitted, 'character')} left out of the page; `,
    h('code', null, `piscope show ${file}:${step.line}`), ' has all.'), piece(end)].filter(Boolean);

  const [before, after] = firstSight[look];
  const head = text.split('\n', before).join('\n').slice(0, before * sightWidth).replace(/[\ud800-\udbff]$/, '');
  const rest = step.omitted ? end : text.slice(head.length);
  const tail = after ? rest.split('\n').slice(-after).join('\n').slice(-after * sightWidth).replace(/^[\udc00-\udfff]/, '') : '';
  const unseen = (text + end).slice(head.length, text.length + end.length - tail.length);
  const lines = unseen.split('\n').length - 2;
  if (lines < 3 && unseen.length < 2 * sightWidth) return fill(box, null, whole());

  const more = h('button', { type: 'button', class: 'step-gap', 'aria-expanded': 'false', onclick: toggle });
  const brief = () => [piece(head), more, piece(tail)].filter(Boolean);
  const closedLabel = lines < 3 || step.omitted ? 'Show more' : `Show ${fmt.plural(lines + (after ? 0 : 1), 'more line')}`;
  function toggle() {
    const opening = more.getAttribute('aria-expanded') === 'false';
    more.setAttribute('aria-expanded', opening);
    more.textContent = opening ? 'Show less' : closedLabel;
    box.replaceChildren(...(opening ? [...whole(), more] : brief()));
    more.focus({ preventScroll: opening });
  }
  more.textContent = closedLabel;
  return fill(box, null, brief());
}

const resultFailed = (result) => result?.failed || result?.hiddenFailure;

// agentElement draws a sub-agent's steps once it is opened. Their lines are those of its own file.
function agentElement(agent) {
  const head = stepHead(['↳ Sub-agent ', h('b', null, agent.name)], agent.facts.map(wordedFact));
  if (agent.noSteps) return h('div', { class: 'step-agent' }, head, muted(codeSpans(agent.noSteps)));
  const entries = turnEntries({ parts: agent.parts ?? [] });
  const draw = () => steps.children.length === 1 && fill(steps, null, [h('div', { class: 'turn-body' },
    agent.cut && muted(`${fmt.plural(agent.cut, 'step')} did not fit in the page; `, h('code', null, `piscope show ${agent.id}`), ' has all.'),
    stretch(entries, 50, 'entries', (entry) => entryElement(entry, agent.id)))]);
  const steps = h('details', { ontoggle: draw }, h('summary', null, `Its ${fmt.plural(entries.length, 'step')}, from session ${agent.id}`));
  return h('div', { class: 'step-agent' }, head, steps);
}

// A `file`, here and below, is the id of the sub-agent's session that a step is from.
function resultElement(result, file, ownLine) {
  const failed = resultFailed(result);
  return h('div', { class: `step-result${failed ? ' failed' : ''}`, 'data-line': !file && result.line },
    stepHead(failed ? toned('bad', result.failed ? '✕ Failed' : '✕ Hidden failure') : toned('muted', 'Result'),
      [stepCost(result), ...stepSize(result), !result.size && !result.images && 'empty', result.durationMs != null && fmt.duration(result.durationMs),
        result.called], ownLine && stepPlace(result.line, file)),
    stepText(result, failed ? 'failed' : 'output', file),
    result.nested?.map((call) => failureElement(`Nested ${call.name} failed`, call, file)), result.agents?.map(agentElement));
}

const failureElement = (title, step, file) => h('div', { class: 'step-result failed' }, stepHead(toned('bad', `✕ ${title}`), []), stepText(step, 'failed', file));

// replyParts draws each kind of step that a reply holds.
const replyParts = {
  text: (step, file) => stepText(step, 'prose', file) ?? stepHead(toned('muted', 'Text'), stepSize(step)),
  thinking: (step) => stepHead(toned('muted', 'Thinking'), [...stepSize(step), data.detail && 'left out']),
  failure: (step, file) => failureElement(`Stopped early: ${step.name}`, step, file),
  call: (step, file) => h('div', { class: 'step-call' },
    stepHead([h('b', null, step.name), ' ', step.subject && h('code', null, step.subject)],
      [...stepSize(step), step.resultFiltered ? "its result is outside the page's range" : toned('warn', !step.result && 'no result')]),
    stepText(step, 'code', file), step.result && resultElement(step.result, file, true)),
};

const entryTitles = {
  prompt: 'You', command: 'You ran', compaction: 'Compaction', branchSummary: 'Branch summary', extension: 'Extension',
  systemPrompt: 'System prompt', contextEdit: 'Context edit', other: 'Entry',
};

// entryElement draws a step, which for a reply is followed by its parts.
function entryElement([step, ...parts], file) {
  const entry = (title, facts, ...body) => h('div', { class: `entry entry-${step.kind}${step.abandoned ? ' abandoned' : ''}`, 'data-line': !file && step.line },
    stepHead(title, [stepCost(step), ...facts, toned('warn', step.jump && 'continues from an earlier point'), toned('warn', step.abandoned && 'abandoned')], stepPlace(step.line, file)),
    body, step.agents?.map(agentElement));
  switch (step.kind) {
    case 'reply':
      return entry(step.name ?? 'Reply', [step.context && `context ${fmt.tokens(step.context)} (${tokenChange(step.growth ?? 0)})`], parts.map((part) => replyParts[part.kind](part, file)));
    case 'call': // a result whose call is not in the page
      return entry(step.name ?? 'Tool', [], resultElement(step.result, file));
    case 'setting':
      return entry(`Set ${step.name} to ${step.subject ?? '?'}`, []);
    default:
      return entry([file && step.kind === 'prompt' ? 'Its task' : entryTitles[step.kind], step.name, step.subject].filter(Boolean).join(' '), stepSize(step),
        stepText(step, { prompt: 'prose', command: 'code' }[step.kind] ?? 'aside', file), step.result && resultElement(step.result, file));
  }
}
