// The event list: its filters, its folded deltas and the rows on screen.

// revealEvent is set by eventsSection.
let revealEvent = () => {};

// showEvent scrolls to an event and opens it, clearing filters that hide it.
function showEvent(number) {
  revealEvent(number);
}

function eventsSection() {
  const { eventCount } = data.session;
  const events = data.session.events ?? [];
  if (events.length === 0) return section('events', 'Events', card(null, muted('No events were recorded in the range of this report.')));

  const hint = muted('Choose an event to see what it means and what it holds. In the list, the arrow keys, Home and End move, and Enter opens.');
  const detail = h('div', { id: 'event-detail', class: 'card', role: 'region', 'aria-label': 'Event detail' }, hint);
  const count = h('p', { id: 'event-count', class: 'muted', role: 'status' });
  const filters = eventFilters(events, refresh);
  const list = eventList((event) => {
    detail.replaceChildren();
    fill(detail, null, eventDetail(event));
    // Below the list, the detail could otherwise open out of sight.
    if (detail.getBoundingClientRect().top > innerHeight - 120) list.element.scrollIntoView();
  });

  function refresh() {
    const kept = events.filter(filters.test());
    count.textContent = `${fmt.count(kept.length)} of ${fmt.plural(events.length, 'event')}`;
    list.show(kept);
  }

  revealEvent = (number) => {
    const event = events.find((e) => e.number === number);
    if (!event) return;
    if (!filters.test()(event)) filters.clear();
    list.reveal(event);
  };

  refresh();
  return section('events', 'Events',
    eventCount > events.length && h('p', { class: 'notice' },
      `The page holds the last ${fmt.count(events.length)} of ${fmt.count(eventCount)} events. `, h('code', null, 'piscope timeline'), ' lists the rest.'),
    h('div', { class: 'controls' }, filters.inputs),
    h('div', { class: 'controls' }, filters.buttons, count),
    h('div', { class: 'event-panes' }, list.element, detail));
}

// eventFilters makes the controls. test() gives the predicate that they stand for.
function eventFilters(events, changed) {
  const distinct = (key) => [...new Set(events.map((e) => e[key]))].filter(Boolean).sort();
  const select = (id, label, all, options) => h('select', { id, 'aria-label': label, onchange: update },
    h('option', { value: '' }, all), options.map(([value, text = value]) => h('option', { value }, text)));
  const isPressed = (button) => button.getAttribute('aria-pressed') === 'true';
  const lastTime = events.findLast((e) => e.timestamp != null)?.timestamp;
  const origins = distinct('origin');

  const type = select('event-type', 'Type', 'All types', distinct('type').map((name) => [name]));
  const pane = select('event-pane', 'Pane', 'All panes', origins.map((name) => [name]));
  const time = select('event-time', 'Time before the last event', lastTime == null ? 'No times recorded' : 'All times',
    [[30e3, 'Last 30 s'], [60e3, 'Last 1 min'], [300e3, 'Last 5 min'], [3600e3, 'Last 1 h']]);
  time.disabled = lastTime == null;
  const scope = data.detail ? 'Search types, summaries and payloads' : 'Search types and summaries';
  const search = h('input', { id: 'event-search', type: 'search', placeholder: scope, 'aria-label': scope, oninput: update });
  const toggles = distinct('category').map((category) => h('button', {
    type: 'button', 'data-category': category, 'aria-pressed': 'false',
    onclick: ({ currentTarget: button }) => {
      button.setAttribute('aria-pressed', !isPressed(button));
      update();
    },
  }, eventCategoryLabel(category)));
  const fields = [search, type, pane, time];
  const reset = h('button', { type: 'button', id: 'event-clear', hidden: true, onclick: () => { clear(); toggles[0]?.focus(); } }, 'Clear filters');

  function update() {
    reset.hidden = !toggles.some(isPressed) && fields.every((field) => field.value === '');
    changed();
  }

  function clear() {
    for (const field of fields) field.value = '';
    for (const button of toggles) button.setAttribute('aria-pressed', 'false');
    update();
  }

  function test() {
    const categories = toggles.filter(isPressed).map((button) => button.dataset.category);
    const [wantedType, origin, span] = [type.value, pane.value, Number(time.value)];
    const mentions = eventSearch(search.value);
    return (e) => (categories.length === 0 || categories.includes(e.category))
      && (!wantedType || e.type === wantedType)
      && (!origin || e.origin === origin)
      && (!span || (e.timestamp != null && e.timestamp >= lastTime - span))
      && mentions(e);
  }

  return { inputs: [search, type, origins.length > 0 && pane, time], buttons: [toggles, reset], test, clear };
}

// The payloads as compact lower-case JSON, each made when first searched.
const searchablePayloads = new Map();

function eventSearch(query) {
  const text = query.trim().toLowerCase();
  if (text === '') return () => true;
  const escaped = JSON.stringify(text).slice(1, -1); // so that quotes match as typed
  return (e) => {
    if (e.type.toLowerCase().includes(text) || e.summary.toLowerCase().includes(text)) return true;
    if (e.payload == null) return false;
    if (!searchablePayloads.has(e.payload)) searchablePayloads.set(e.payload, JSON.stringify(data.session.payloads[e.payload]).toLowerCase());
    const payload = searchablePayloads.get(e.payload);
    return payload.includes(text) || (escaped !== text && payload.includes(escaped));
  };
}

// foldEvents makes rows of {event, members, parent}. Three or more like deltas
// become a row with members, which follow it if `expanded` has the first.
function foldEvents(events, expanded) {
  const rows = [];
  for (let i = 0, end; i < events.length; i = end) {
    const event = events[i];
    end = i + 1;
    while (event.type === 'message_update' && events[end]?.type === event.type && events[end].delta === event.delta) end++;
    const group = end - i >= 3 ? { event, members: events.slice(i, end), open: expanded.has(event) } : null;
    if (group) rows.push(group);
    if (!group || group.open) for (let j = i; j < end; j++) rows.push({ event: events[j], parent: group });
  }
  return rows;
}

function eventRowCells({ event, members, open }) {
  const bytes = (members ?? [event]).reduce((sum, e) => sum + e.payloadBytes, 0);
  const summary = members ? `${event.type} × ${fmt.count(members.length)} (${event.delta || 'unknown'})` : event.summary;
  const figures = members ? [] : [event.tokens != null && `${fmt.tokens(event.tokens)} tokens`, eventDuration(event)];
  return [
    h('span', { class: 'event-time' }, event.timestamp == null ? `#${event.number}` : fmt.clock(event.timestamp)),
    h('span', { class: 'event-gap' }, eventGap(event)),
    h('span', { class: 'event-kind' }, eventCategoryLabel(event.category), h('b', null, event.type),
      event.isError && h('span', { class: 'bad' }, '✕ failed')),
    h('span', { class: 'event-summary', title: summary }, members && h('span', { 'aria-hidden': 'true' }, open ? '▾ ' : '▸ '), summary),
    h('span', { class: 'event-place' }, eventPlace(event)),
    h('span', { class: 'event-figures' }, [...figures, bytes > 0 && fmt.bytes(bytes)].filter(Boolean).join(' · ')),
  ];
}

// eventList draws only the rows in view. Focus stays on the list, since a row
// may leave the page at any scroll, and a cursor marks the current one.
function eventList(open) {
  const spare = 10; // rows drawn beyond each edge
  const expanded = new Set();
  const drawn = new Map(); // elements by row index
  const canvas = h('div', { class: 'event-rows', role: 'none' });
  const empty = h('p', { class: 'muted event-empty' }, 'No event matches these filters.');
  const list = h('div', { id: 'event-list', role: 'tree', 'aria-label': 'Events', tabindex: 0, onscroll: paint, onkeydown: press }, canvas);
  const element = h('div', { class: 'event-box' }, list, empty);
  let [events, rows, cursor, selected] = [[], [], 0, null];
  let height = 46; // px; the style sheet has the last word

  new ResizeObserver(() => {
    height = parseFloat(getComputedStyle(list).getPropertyValue('--event-row')) || height;
    paint();
  }).observe(list);

  function rowElement(i) {
    const { event, members, parent, open: isOpen } = rows[i];
    const startsRun = i > 0 && event.run !== rows[i - 1].event.run;
    return h('div', {
      id: `event-row-${i}`, role: 'treeitem', 'data-number': event.number, 'aria-level': parent ? 2 : 1,
      class: ['event-row', members && 'group', parent && 'member', startsRun && 'new-run'].filter(Boolean).join(' '),
      'aria-expanded': members && String(isOpen), style: { top: `calc(${i} * var(--event-row))` }, onclick: () => activate(i),
    }, eventRowCells(rows[i]));
  }

  function paint() {
    const first = Math.max(0, Math.floor(list.scrollTop / height) - spare);
    const end = Math.min(rows.length, first + Math.ceil(list.clientHeight / height) + 2 * spare);
    for (const [i, row] of drawn) {
      if (i >= first && i < end) continue;
      row.remove();
      drawn.delete(i);
    }
    for (let i = end - 1; i >= first; i--) { // backwards, to keep the document in reading order
      if (!drawn.has(i)) drawn.set(i, canvas.insertBefore(rowElement(i), drawn.get(i + 1) ?? null));
      drawn.get(i).classList.toggle('cursor', i === cursor);
      drawn.get(i).setAttribute('aria-selected', !rows[i].members && rows[i].event === selected);
    }
    if (drawn.has(cursor)) list.setAttribute('aria-activedescendant', drawn.get(cursor).id);
    else list.removeAttribute('aria-activedescendant');
  }

  function refold() {
    rows = foldEvents(events, expanded);
    drawn.clear();
    canvas.replaceChildren();
    canvas.style.height = `calc(${rows.length} * var(--event-row))`;
    empty.hidden = rows.length > 0;
    paint();
  }

  function move(i) {
    cursor = Math.max(0, Math.min(i, rows.length - 1));
    list.scrollTop = Math.min(cursor * height, Math.max(list.scrollTop, (cursor + 1) * height - list.clientHeight));
    paint();
  }

  function activate(i) {
    const { event, members } = rows[i];
    if (members) {
      if (!expanded.delete(event)) expanded.add(event);
      refold();
    } else {
      selected = event;
      open(event);
    }
    move(i);
  }

  function press(key) {
    const row = rows[cursor];
    if (!row || key.altKey || key.ctrlKey || key.metaKey) return;
    const page = Math.max(1, Math.floor(list.clientHeight / height) - 1);
    switch (key.key) {
      case 'ArrowDown': move(cursor + 1); break;
      case 'ArrowUp': move(cursor - 1); break;
      case 'PageDown': move(cursor + page); break;
      case 'PageUp': move(cursor - page); break;
      case 'Home': move(0); break;
      case 'End': move(rows.length - 1); break;
      case 'Enter': case ' ': activate(cursor); break;
      case 'ArrowRight':
        if (row.open) move(cursor + 1);
        else if (row.members) activate(cursor);
        break;
      case 'ArrowLeft':
        if (row.open) activate(cursor);
        else if (row.parent) move(rows.indexOf(row.parent));
        break;
      default: return;
    }
    key.preventDefault();
  }

  function show(kept) {
    [events, cursor, list.scrollTop] = [kept, 0, 0];
    refold();
  }

  function reveal(event) {
    const group = rows.find((row) => row.members?.includes(event));
    if (group && !group.open) activate(rows.indexOf(group));
    const i = rows.findIndex((row) => row.event === event && !row.members);
    list.scrollTop = (i + 0.5) * height - list.clientHeight / 2;
    activate(i);
    element.scrollIntoView();
    list.focus({ preventScroll: true });
  }

  return { element, show, reveal };
}
