// The rows of the event list, with like deltas folded.

// foldEvents makes rows of {event, members, parent}. Three or more like deltas that
// came one after another become a row with members, which follow it if `expanded` has the first.
function foldEvents(events, expanded) {
  const rows = [];
  const continues = (a, b) => b?.number === a.number + 1 && ['type', 'delta', 'run', 'turn'].every((key) => a[key] === b[key]);
  for (let i = 0, end; i < events.length; i = end) {
    const event = events[i];
    end = i + 1;
    while (event.type === 'message_update' && continues(events[end - 1], events[end])) end++;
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
    h('span', { class: 'event-summary', title: summary }, members && h('span', { 'aria-hidden': 'true' }, open ? '▾ ' : '▸ '), summary,
      isWithheld(event) && h('span', { class: 'muted' }, ' · text withheld')),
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
  let [events, rows, cursor, selected, held] = [[], [], 0, null, null];
  let height = 46; // px; the style sheet has the last word

  new ResizeObserver(() => {
    measure();
    paint();
  }).observe(list);

  function measure() {
    const [before, at] = [height, list.scrollTop];
    height = parseFloat(getComputedStyle(list).getPropertyValue('--event-row')) || height;
    if (height !== before) list.scrollTop = (at / before) * height;
  }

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

  // rowFrom is the index of the row that holds an event's number, or else of the next.
  function rowFrom(number) {
    const i = rows.findIndex((row) => (row.members && !row.open ? row.members.at(-1) : row.event).number >= number);
    return i < 0 ? Math.max(0, rows.length - 1) : i;
  }

  const ownRow = (event) => rows.findIndex((row) => row.event === event && !row.members);
  const inView = (i) => i >= 0 && (i + 1) * height > list.scrollTop && i * height < list.scrollTop + list.clientHeight;

  // top is the reader's place: an event's number, and the px from the top of the list to its row.
  // It outlasts filters that hide the event, until the reader scrolls.
  function top() {
    if (held?.scrollTop === list.scrollTop) return held.place;
    const i = inView(ownRow(selected)) ? ownRow(selected) : Math.floor(list.scrollTop / height);
    return rows[i] && { number: rows[i].event.number, offset: i * height - list.scrollTop };
  }

  function scrollTo(place) {
    measure();
    cursor = place ? rowFrom(place.number) : 0;
    list.scrollTop = cursor * height - (place?.offset ?? 0);
    held = place && { place, scrollTop: list.scrollTop };
    paint();
  }

  function show(kept) {
    const place = top();
    events = kept;
    refold();
    if (list.isConnected) scrollTo(place);
  }

  function select(event) {
    [selected, held] = [event, null];
    paint();
  }

  // bringIn unfolds an event's row, and scrolls the list if that is out of view.
  function bringIn(event) {
    const group = rows.find((row) => row.members?.includes(event));
    if (group && !group.open) {
      expanded.add(group.event);
      refold();
    }
    const i = ownRow(event);
    if (!inView(i)) list.scrollTop = (i + 0.5) * height - list.clientHeight / 2;
    move(i);
  }

  return { element, show, select, bringIn, top, scrollTo, focus: () => list.focus({ preventScroll: true }) };
}
