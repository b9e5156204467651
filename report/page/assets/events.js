// The Events section, and its addresses: #event=N, #raw=LINE, #events=failed and #tool=NAME.

function eventsSection() {
  const keys = ['event', 'raw', 'events', 'tool'];
  const { eventCount } = data.session;
  const events = data.session.events ?? [];
  if (events.length === 0) {
    const none = section('events', 'Events', card(null, muted('No events were recorded in the range of this report.')));
    for (const key of keys) address.on(key, () => reveal(none));
    return none;
  }

  // Failures and a tool's calls are counted on every branch, so their filters add what a timeline leaves out.
  const everywhere = [...events, ...(data.session.unlisted ?? []).map((e) => Object.assign(e, { unlisted: true }))];
  const hint = muted('Choose an event to see what it means and what it holds. In the list, the arrow keys, Home and End move, and Enter opens.');
  const detail = h('div', { id: 'event-detail', class: 'card', role: 'region', 'aria-label': 'Event detail' }, hint);
  const count = h('p', { id: 'event-count', class: 'muted', role: 'status' });
  const remark = h('p', { id: 'event-remark', class: 'muted' }, 'The text of deltas is withheld, so a search finds it only in the finished message.');
  const filters = eventFilters(everywhere, () => { refresh(); notePlace(); });
  const list = eventList((event) => {
    select(event);
    notePlace();
    // Below the list, the detail could otherwise open out of sight.
    if (detail.getBoundingClientRect().top > innerHeight - 120) list.element.scrollIntoView();
  });
  const element = section('events', 'Events',
    eventCount > events.length && h('p', { class: 'notice' },
      `The page holds the last ${fmt.count(events.length)} of ${fmt.count(eventCount)} events. `, h('code', null, 'piscope timeline'), ' lists the rest.'),
    h('div', { class: 'controls' }, filters.inputs),
    h('div', { class: 'controls' }, filters.buttons, count),
    remark,
    h('div', { class: 'event-panes' }, list.element, detail));
  const numbered = (number) => everywhere.find((e) => e.number === Number(number));
  let selected = null;

  function refresh() {
    const [kept, values] = [everywhere.filter(filters.test()), filters.get()];
    const all = kept.some((e) => e.unlisted) ? everywhere : events;
    count.textContent = [`${fmt.count(kept.length)} of ${fmt.plural(all.length, 'event')}`, ...eventTally(kept, values)].join(' · ');
    remark.hidden = !(values.search && events.some(isWithheld));
    filters.reset.hidden = Object.keys(values).length === 0;
    list.show(kept);
  }

  function select(event, options) {
    selected = event;
    list.select(event);
    detail.replaceChildren();
    fill(detail, null, event ? eventDetail(event, everywhere, options) : [hint]);
    detail.scrollTop = 0;
  }

  // The address says only that there are more filters, since a search may be for a secret.
  function notePlace() {
    const { failed, tool, ...more } = filters.get();
    const narrowed = Object.keys(more).length > 0;
    address.note({ events: failed ? 'failed' : tool || selected ? null : 'all', tool, narrowed: narrowed ? 1 : null, event: selected?.number });
  }

  function open(event, options) {
    if (!filters.test()(event)) {
      filters.set(event.unlisted ? { tool: event.tool, failed: !event.tool } : {});
      refresh();
    }
    select(event, options);
    list.bringIn(event);
    if (detail.offsetTop > list.element.offsetTop) reveal(detail); // the panes are stacked
    else show();
  }

  function show() {
    element.scrollIntoView();
    list.focus();
  }

  function say(text) {
    select(null);
    detail.replaceChildren(h('p', { class: 'notice' }, text));
    reveal(detail);
  }

  function follow(place) {
    if (place.events || place.tool) {
      filters.set({ ...(place.narrowed && filters.get()), tool: place.tool, failed: place.events === 'failed', ...(place.category && { categories: [place.category], direct: true }) });
      if (!place.event) select(null);
      refresh();
      if (!place.event && !place.narrowed) list.scrollTo(null);
    }
    if (place.event) {
      const event = numbered(place.event);
      // A filter that the reader set after opening the event may hide it.
      if (event && event === selected && (place.events || place.tool || place.narrowed) && !filters.test()(event)) show();
      else if (event) open(event);
      else say(`This page has no event ${place.event}. It holds events ${events[0].number} to ${events.at(-1).number}.`);
    } else if (place.raw) {
      const line = events.findLast((e) => e.line <= Number(place.raw))?.line;
      const there = events.filter((e) => e.line === line);
      const note = line !== Number(place.raw) && `Line ${place.raw} has no event on this page. This is the nearest before it, on line ${line}.`;
      if (there.length > 0) open(there.find((e) => e.payloadBytes > 0) ?? there[0], { raw: true, note });
      else say(`This page has no event on or before line ${place.raw}. Its first is on line ${events[0].line}.`);
    } else show();
  }

  // One place can have several keys, and is followed once.
  for (const key of keys) address.on(key, (_, place) => key === keys.find((k) => place[k]) && follow(place));

  const saved = forThisReport.get('events');
  filters.set(saved?.filters ?? {});
  refresh();
  if (saved) {
    select(numbered(saved.selected));
    requestAnimationFrame(() => list.scrollTo(saved.top));
  }
  addEventListener('pagehide', () => forThisReport.set('events', { filters: filters.get(), selected: selected?.number, top: list.top() }));
  return element;
}

// hasCallOf is false for a tool that was called only outside the page's range.
const hasCallOf = (tool) => [data.session.events, data.session.unlisted].some((list) => list?.some((e) => e.tool === tool));

// eventCalls counts the calls among events. Some formats give several events to one call.
function eventCalls(events) {
  const ofTools = events.filter((e) => e.tool);
  return new Set(ofTools.map((e) => (e.callId ? `${e.run} ${e.turn} ${e.callId}` : e))).size;
}

// eventTally words what the filters for failures and for a tool have kept.
function eventTally(kept, { failed, tool }) {
  const count = (test) => kept.filter(test).length;
  const isRequest = (e) => e.type === 'request' || e.span === 'request';
  const parts = failed ? [countIfAny(count((e) => e.tool && !e.parentCallId), 'failed call'), countIfAny(count((e) => e.parentCallId), 'failed nested call'),
    countIfAny(count(isRequest), 'failed or aborted request'), countIfAny(count((e) => !e.tool && !isRequest(e)), 'other failure')]
    : [tool && fmt.plural(eventCalls(kept), 'call')];
  return [...parts, kept.some((e) => e.abandoned) && `${fmt.count(count((e) => e.abandoned))} of the events abandoned`].filter(Boolean);
}
