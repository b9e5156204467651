// A payload as text to read, and as JSON.

// How much of a payload is drawn at a time. A piece is a key, a value or the
// punctuation between them.
const payloadStep = { pieces: 3000, characters: 60000 };

// jsonPieces yields [class, text] for a value, indented. It is lazy, so a huge
// value costs only as much as is shown.
function* jsonPieces(value, indent = '') {
  if (value === null || typeof value !== 'object') {
    const kind = typeof value === 'string' || typeof value === 'number' ? `json-${typeof value}` : 'json-literal';
    for (const [text] of JSON.stringify(value).matchAll(/.{1,10000}/gsu)) yield [kind, text];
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

// payloadTexts lists [label, text] for what a payload says in words. It knows the entries
// of a session and the events of a trace, which hold the same messages.
function payloadTexts(event, payload) {
  const body = [payload?.message, payload?.result, payload?.entry, payload].find((v) => v && typeof v === 'object') ?? {};
  const blocks = Array.isArray(body.content) ? body.content : [{ text: body.content }];
  const call = event.type === 'tool_call' && blocks.find((b) => b?.type === 'toolCall' && b.id === event.callId);
  const given = call?.arguments ?? payload?.args ?? payload?.input;
  const spelled = (value) => (typeof value === 'string' ? value : JSON.stringify(value));
  const parts = given && typeof given === 'object' ? Object.entries(given).slice(0, 20).map(([name, value]) => [name, spelled(value)]) : [];
  if (!call) {
    parts.push(['Command', body.command], ['Output', body.output], ['Prompt', body.prompt], ['Summary', body.summary],
      [event.tool ? 'Result' : 'Text', blocks.map((b) => b?.text).filter((text) => typeof text === 'string').join('\n')],
      ['Diff', body.details?.diff], ['Error', body.errorMessage], ['Exit code', spelled(body.exitCode)]);
  }
  return parts.filter(([, text]) => typeof text === 'string' && text.trim() !== '');
}

// payloadLines shows the first and last lines of a long text, since the end tells how a command went.
function payloadLines(text) {
  const [edge, most] = [6, payloadStep.characters];
  // Only JSON spelled out here can be longer than the page's bound on a string.
  const lines = (text.length > most ? `${text.slice(0, most / 2)}\n…\n${text.slice(-most / 2)}` : text).trimEnd().split('\n');
  const block = h('pre', { class: 'event-text', tabindex: -1 });
  const unfold = () => {
    block.textContent = lines.join('\n');
    block.focus({ preventScroll: true });
  };
  if (lines.length <= 3 * edge) return fill(block, null, [lines.join('\n')]);
  return fill(block, null, [`${lines.slice(0, edge).join('\n')}\n`,
    h('button', { type: 'button', onclick: unfold }, 'Show the lines between'), `\n${lines.slice(-edge).join('\n')}`]);
}
