// The detail of one event: what it says, where it leads, its fields and its payload.

const eventGap = (event) => (event.latencyMs == null ? '' : (event.latencyMs < 0 ? '−' : '+') + fmt.duration(Math.abs(event.latencyMs)));
const eventDuration = (event) => (event.durationMs == null ? '' : (event.durationIsUpperBound ? '≤' : '') + fmt.duration(event.durationMs));
const eventPlace = (event) => [event.abandoned && 'abandoned', event.run != null && `run ${event.run}`, event.turn != null && `loop turn ${event.turn}`].filter(Boolean).join(' · ');

function eventCategoryLabel(category) {
  const i = ['provider', 'prompt', 'tool', 'agent'].indexOf(category); // requests and tools as in the waterfall
  return h('span', { class: 'event-category' },
    h('span', { class: 'swatch', style: { background: seriesColor(i < 0 ? 6 : i) } }), (category || 'other').replace(/^./, (c) => c.toUpperCase()));
}

// eventFactList draws [name, value] pairs, leaving out those that have no value.
function eventFactList(facts) {
  return h('dl', { class: 'event-facts' }, facts.filter(([, value]) => value).map(([name, value]) => [h('dt', null, name), h('dd', null, value)]));
}

// isWithheld reports whether an event held a piece of unfinished text. A debug export records none.
const isWithheld = (event) => data.session.format !== 'debug-export' && ['message_update', 'tool_execution_update', 'bash_execution_update'].includes(event.type);

// eventKin finds the nearest event of a type in the same loop turn, and of the same call if the event is of one.
function eventKin(event, events, types, step) {
  for (let i = events.indexOf(event) + step; events[i] && events[i].run === event.run && events[i].turn === event.turn; i += step) {
    if (types.includes(events[i].type) && (!event.callId || events[i].callId === event.callId)) return events[i];
  }
  return null;
}

const payloadOf = (event) => (event?.payload == null ? null : payloadAt(event.payload));

function eventRaw(event, isOpen) {
  if (event.payloadBytes === 0) return event.type === 'nested_call' && event.isError && !data.detail && needsDetail('what the failure said');
  if (!data.detail) return needsDetail('payloads');
  const command = h('code', null, event.unlisted ? `piscope show FILE:${event.line}` : `piscope timeline --event ${event.number}`);
  if (event.payload == null) return h('p', { class: 'notice' }, 'This payload did not fit in the page. To see it, run ', command, ' on the same file.');
  const shared = data.session.format === 'session' && event.type === 'tool_call';
  const box = h('details', { class: 'event-raw', open: isOpen }, h('summary', null, shared ? 'Raw JSON of the reply that made this call' : 'Raw JSON'));
  const draw = () => box.open && box.children.length === 1 && fill(box, null, [highlightedJSON(payloadOf(event))]);
  box.addEventListener('toggle', draw);
  draw();
  return [box, h('small', { class: 'muted' }, 'Secrets are masked, thinking and images are left out, and a long string loses its middle. ', command, ' cuts nothing.')];
}

function eventDetail(event, events, { raw = false, note } = {}) {
  const call = event.callId && eventKin(event, events, ['tool_call', 'tool_execution_start'], -1);
  const end = (event.callId || isWithheld(event)) && eventKin(event, events, event.callId ? ['tool_result', 'tool_execution_end'] : ['message_end'], 1);
  const own = payloadTexts(event, payloadOf(event));
  const asked = call ? payloadTexts(call, payloadOf(call)).filter(([label]) => !own.some(([other]) => other === label)) : [];
  const step = stepsByLine().get(event.line);
  const nested = step?.nested?.find((failure) => failure.callId === event.callId && failure.text);
  const texts = [...asked, ...own, ...(nested ? [['Error', [nested.text, nested.end].filter(Boolean).join('\n…\n')]] : [])];
  const withdrawn = payloadOf(event)?.['piscope:withdrawn'];
  const outer = event.parentCallId && events.find((e) => e.callId === event.parentCallId && e.type === 'tool_call');
  const links = [
    step && link({ line: event.line }, 'Show in the conversation'),
    call && link({ event: call.number }, 'The call'),
    outer && link({ event: outer.number }, 'The script that made it'),
    end && link({ event: end.number }, event.callId ? 'The result' : 'The finished message'),
  ].filter(Boolean);
  return [
    h('div', { class: 'event-heading' }, h('h3', null, event.type || 'unknown', event.isError && h('span', { class: 'bad' }, ' ✕ failed')), eventCategoryLabel(event.category)),
    event.abandoned && h('p', { class: 'notice caution' }, 'A rewind left this behind: it is not on the branch that Pi would resume.'),
    withdrawn && h('p', { class: 'notice' }, `Its text is left out (${withdrawn}). `, h('code', null, 'piscope report --keep everything'), ' keeps it.'),
    note && h('p', { class: 'notice' }, note),
    h('p', { class: 'event-explanation' }, data.session.eventTypes[event.type]),
    links.length > 0 && h('p', { class: 'event-links' }, links),
    isWithheld(event) && h('p', { class: 'notice' }, 'The text of this piece is withheld, because a secret that is split over pieces cannot be masked.'),
    raw && eventRaw(event, true),
    texts.map(([label, text]) => h('div', { class: 'event-part' }, h('small', { class: 'muted' }, label), payloadLines(text))),
    eventFactList([
      ['Event', [!event.unlisted && `${event.number}`, event.line > 0 && `line ${event.line}`, eventPlace(event)].filter(Boolean).join(' · ')],
      ['Summary', event.summary],
      ['Time', event.timestamp == null ? 'Not recorded' : `${fmt.time(event.timestamp).slice(0, 10)} ${fmt.clock(event.timestamp)}`],
      ['Gap', eventGap(event)],
      ['Duration', eventDuration(event) + (event.durationIsUpperBound ? ' (may include waiting for other calls)' : '')],
      ['Tokens', event.tokens != null && fmt.count(event.tokens)],
      ['Delta', event.delta],
      ['Tool', event.tool && link({ tool: event.tool }, event.tool)],
      ['Call', event.callId],
      ['Parent call', event.parentCallId],
      ['Pane', event.origin],
      ['Size', event.payloadBytes > 0 && fmt.bytes(event.payloadBytes)],
    ]),
    !raw && eventRaw(event, texts.length === 0),
  ];
}
