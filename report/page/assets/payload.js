// The detail of one event: what it means, its fields and its payload.

// How much of a payload is drawn at a time. A piece is a key, a value or the
// punctuation between them.
const payloadStep = { pieces: 3000, characters: 60000 };

// jsonPieces yields [class, text] for a value, indented. It is lazy, so a huge
// value costs only as much as is shown.
function* jsonPieces(value, indent = '') {
  if (value === null || typeof value !== 'object') {
    yield [typeof value === 'string' || typeof value === 'number' ? `json-${typeof value}` : 'json-literal', JSON.stringify(value)];
    return;
  }
  const isList = Array.isArray(value);
  const [open, close] = isList ? '[]' : '{}';
  const keys = Object.keys(value);
  for (const [i, key] of keys.entries()) {
    yield [null, `${i ? ',' : open}\n${indent}  `];
    if (!isList) yield* [['json-key', JSON.stringify(key)], [null, ': ']];
    yield* jsonPieces(value[key], `${indent}  `);
  }
  yield [null, keys.length ? `\n${indent}${close}` : open + close];
}

function highlightedJSON(value) {
  const pieces = jsonPieces(value);
  const block = h('pre', { class: 'json', tabindex: 0, role: 'group', 'aria-label': 'Payload' });
  const more = h('button', { type: 'button', onclick: draw }, 'Show more of the payload');
  let next = pieces.next();

  function draw() {
    for (let n = 0, size = 0; !next.done && n < payloadStep.pieces && size < payloadStep.characters; n++) {
      const [kind, text] = next.value;
      block.append(kind ? h('span', { class: kind }, text) : text);
      size += text.length;
      next = pieces.next();
    }
    more.hidden = next.done;
  }

  draw();
  return [block, more];
}

function eventPayload(event) {
  if (event.payloadBytes === 0) return muted('This event has no payload of its own.');
  if (!data.detail) return needsDetail('payloads');
  if (event.payload == null) {
    return h('p', { class: 'notice' }, 'This payload did not fit in the page. To see it, run ',
      h('code', null, `piscope timeline --event ${event.number}`), ' on the same file.');
  }
  const shared = data.session.format === 'session' && event.type === 'tool_call';
  return [shared && muted('The whole reply that made this call:'), highlightedJSON(data.session.payloads[event.payload]),
    h('small', { class: 'muted' }, 'Secrets are masked, thinking is left out and long strings are cut.')];
}

const eventGap = (event) => (event.latencyMs == null ? '' : (event.latencyMs < 0 ? '−' : '+') + fmt.duration(Math.abs(event.latencyMs)));
const eventDuration = (event) => (event.durationMs == null ? '' : (event.durationIsUpperBound ? '≤' : '') + fmt.duration(event.durationMs));
const eventPlace = (event) => [event.run != null && `run ${event.run}`, event.turn != null && `turn ${event.turn}`].filter(Boolean).join(' · ');

function eventCategoryLabel(category) {
  return h('span', { class: 'event-category' },
    h('span', { class: 'swatch', style: { background: eventCategoryColor(category) } }), eventCategoryName(category));
}

// eventFactList draws [name, value] pairs, leaving out those that have no value.
function eventFactList(facts) {
  return h('dl', { class: 'event-facts' }, facts.filter(([, value]) => value).map(([name, value]) => [h('dt', null, name), h('dd', null, value)]));
}

function eventDetail(event) {
  return [
    h('div', { class: 'event-heading' }, h('h3', null, event.type || 'unknown'), eventCategoryLabel(event.category)),
    h('p', { class: 'event-explanation' }, explainEvent(event.type)),
    eventFactList([
      ['Event', [`${event.number}`, event.line > 0 && `line ${event.line}`, eventPlace(event)].filter(Boolean).join(' · ')],
      ['Summary', event.summary],
      ['Outcome', event.isError && h('span', { class: 'bad' }, 'Failed')],
      ['Time', event.timestamp == null ? 'Not recorded' : `${fmt.time(event.timestamp).slice(0, 10)} ${fmt.clock(event.timestamp)}`],
      ['Gap', eventGap(event)],
      ['Duration', eventDuration(event) + (event.durationIsUpperBound ? ' (may include waiting for other calls)' : '')],
      ['Tokens', event.tokens != null && fmt.count(event.tokens)],
      ['Delta', event.delta],
      ['Tool', event.tool],
      ['Call', event.callId],
      ['Parent call', event.parentCallId],
      ['Pane', event.origin],
      ['Size', event.payloadBytes > 0 && fmt.bytes(event.payloadBytes)],
    ]),
    eventPayload(event),
  ];
}
