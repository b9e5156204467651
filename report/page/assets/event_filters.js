// The filters of the event list.

// eventFailures is the events that failed, one for each failure: a trace reports a failed call several times.
function eventFailures(events) {
  const key = (e) => (e.callId && data.session.format !== 'session' ? `${e.run} ${e.turn} ${e.callId}` : e);
  return new Set(new Map(events.filter((e) => e.isError).map((e) => [key(e), e])).values());
}

// eventFilters makes the controls. get() and set() trade their values, and test() gives the predicate that they stand for.
function eventFilters(events, changed) {
  const distinct = (key) => [...new Set(events.map((e) => e[key]))].filter(Boolean).sort();
  const select = (id, label, all, options) => h('select', { id, 'aria-label': label, onchange: changed },
    h('option', { value: '' }, all), options.map(([value, text = value]) => h('option', { value }, text)));
  const isPressed = (button) => button.getAttribute('aria-pressed') === 'true';
  const toggle = (attributes, ...label) => h('button', {
    type: 'button', 'aria-pressed': 'false', ...attributes,
    onclick: ({ currentTarget: button }) => {
      button.setAttribute('aria-pressed', !isPressed(button));
      changed();
    },
  }, label);
  const lastTime = events.findLast((e) => e.timestamp != null && !e.unlisted)?.timestamp;
  const failures = eventFailures(events);
  const scope = data.detail ? 'Search types, summaries and payloads' : 'Search types and summaries';

  const fields = {
    search: h('input', { id: 'event-search', type: 'search', placeholder: scope, 'aria-label': scope, oninput: changed }),
    type: select('event-type', 'Type', 'All types', distinct('type').map((name) => [name])),
    tool: select('event-tool', 'Tool', 'All tools', distinct('tool').map((name) => [name])),
    pane: select('event-pane', 'Pane', 'All panes', distinct('origin').map((name) => [name])),
    time: select('event-time', 'Time before the last event', lastTime == null ? 'No times recorded' : 'All times',
      [[30e3, 'Last 30 s'], [60e3, 'Last 1 min'], [300e3, 'Last 5 min'], [3600e3, 'Last 1 h']]),
  };
  fields.time.disabled = lastTime == null;
  const failed = toggle({ id: 'event-failed' }, h('span', { class: 'bad', 'aria-hidden': 'true' }, '✕ '), `Failed (${fmt.count(failures.size)})`);
  const direct = toggle({ id: 'event-direct', hidden: !events.some((e) => e.parentCallId) }, 'Without nested calls');
  const toggles = distinct('category').map((category) => toggle({ 'data-category': category }, eventCategoryLabel(category)));
  const reset = h('button', { type: 'button', id: 'event-clear', onclick: () => { set({}); changed(); failed.focus(); } }, 'Clear filters');

  // get leaves out the filters that are off.
  function get() {
    const values = Object.entries(fields).map(([name, field]) => [name, field.value]);
    const categories = toggles.filter(isPressed).map((button) => button.dataset.category);
    return Object.fromEntries([...values, ['failed', isPressed(failed)], ['direct', isPressed(direct)], ['categories', categories.length > 0 && categories]].filter(([, value]) => value));
  }

  function set(values) {
    // A link can name a tool that was called only outside the page's range.
    if (values.tool && ![...fields.tool.options].some((o) => o.value === values.tool)) fields.tool.append(h('option', { value: values.tool }, values.tool));
    for (const [name, field] of Object.entries(fields)) field.value = values[name] ?? '';
    for (const button of toggles) button.setAttribute('aria-pressed', Boolean(values.categories?.includes(button.dataset.category)));
    direct.setAttribute('aria-pressed', Boolean(values.direct) && !direct.hidden);
    failed.setAttribute('aria-pressed', Boolean(values.failed));
  }

  function test() {
    const f = get();
    const mentions = eventSearch(f.search ?? '');
    return (e) => (!f.failed || failures.has(e))
      && (!e.unlisted || f.failed || f.tool)
      && !(f.direct && e.parentCallId)
      && (!f.categories || f.categories.includes(e.category))
      && (!f.type || e.type === f.type)
      && (!f.tool || e.tool === f.tool)
      && (!f.pane || e.origin === f.pane)
      && (!f.time || (e.timestamp != null && e.timestamp >= lastTime - Number(f.time)))
      && mentions(e);
  }

  const inputs = [fields.search, fields.type, fields.tool, fields.pane.length > 1 && fields.pane, fields.time];
  return { inputs, buttons: [failed, direct, toggles, reset], reset, get, set, test };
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
    if (!searchablePayloads.has(e.payload)) searchablePayloads.set(e.payload, JSON.stringify(payloadAt(e.payload)).toLowerCase());
    const payload = searchablePayloads.get(e.payload);
    return payload.includes(text) || (escaped !== text && payload.includes(escaped));
  };
}
