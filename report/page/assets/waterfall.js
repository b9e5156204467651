// Requests and tool calls on a time axis. A "time" is ms since the epoch; a
// "position" is ms along the axis, which is shorter where idle gaps are collapsed.

const waterfallIdleMs = 30000;
const waterfallMaxLanes = 12; // of each kind; further parallel steps share the last
const waterfallLaneHeight = 22;
const waterfallTop = 18;

function waterfallSection() {
  const { events, eventCount } = data.session;
  const spans = (events ?? []).filter((e) => e.span && e.started != null && e.durationMs != null)
    .map((event) => ({ event, start: event.started, end: event.started + Math.max(0, event.durationMs), look: waterfallLook(event) }))
    .sort((a, b) => a.start - b.start);
  if (spans.length === 0) return null;
  const view = new WaterfallView(spans);
  address.on('waterfall', (number) => view.returnTo(Number(number)));
  const unplaced = events.filter((e) => !e.span && e.durationMs != null).length;
  const notes = [
    'Drag to pan, Ctrl+wheel to zoom, click or tap a bar for its event. Arrows step (with Shift, pan), + and − zoom, Enter opens.',
    unplaced > 0 && `Not drawn: ${fmt.plural(unplaced, 'step')} with no recorded start.`,
    events.length < eventCount && `Drawn from the last ${fmt.count(events.length)} of ${fmt.count(eventCount)} events.`,
    view.lanes.crowded && `Steps beyond ${waterfallMaxLanes} at once share the last lane.`,
  ];
  return section('waterfall', 'Waterfall', card(null, view.controls(), view.box, waterfallLegend(spans, view.hasGaps), muted(notes.filter(Boolean).join(' '))));
}

// waterfallLook is the classes of a step's bar.
function waterfallLook(event) {
  return `step ${event.isError ? 'failed' : event.span}${event.durationIsUpperBound ? ' at-most' : ''}`;
}

const waterfallCross = (x, y) => `M${x - 3},${y - 3}l6,6m0,-6l-6,6`;

// waterfallCrosses marks failures. A cross is cut out of a solid bar that has
// room for it, and elsewhere has a halo to part it from its neighbours.
function waterfallCrosses(bars) {
  const roomy = (b) => b.own >= 12 && !b.event.durationIsUpperBound;
  const path = (look, list) => svg('path', { class: look, d: list.map((b) => waterfallCross(Math.min(b.x0 + 8, (b.x0 + b.x1) / 2), b.y + 8)).join('') });
  const others = bars.filter((b) => !roomy(b));
  return [path('step-cross inside', bars.filter(roomy)), path('step-cross halo', others), path('step-cross', others)];
}

function waterfallLegend(spans, hasGaps) {
  const sample = (look) => svg('rect', { class: look, x: 1, y: 1, width: 14, height: 10 });
  const has = (test) => spans.some(({ event }) => test(event));
  return h('div', { class: 'legend' },
    has((e) => e.span === 'request') && chartKey('Request', sample('step request')),
    has((e) => e.span === 'tool') && chartKey('Tool call', sample('step tool')),
    has((e) => e.durationIsUpperBound) && chartKey('≤ Upper bound: may include waiting', sample('step tool at-most')),
    has((e) => e.isError) && chartKey('Failed', svg('path', { class: 'step-cross', d: waterfallCross(8, 6) })),
    hasGaps && chartKey(`Idle over ${waterfallIdleMs / 1000}s`, sample('idle-gap')));
}

// waterfallLanes puts each span on the first lane of its kind that is free.
function waterfallLanes(spans) {
  const lanes = { count: 0, groups: [], crowded: false };
  for (const [kind, label] of [['request', 'Requests'], ['tool', 'Tools']]) {
    const ends = [];
    for (const span of spans.filter(({ event }) => event.span === kind)) {
      let lane = ends.findIndex((end) => end <= span.start);
      if (lane < 0) {
        lanes.crowded ||= ends.length === waterfallMaxLanes;
        lane = Math.min(ends.length, waterfallMaxLanes - 1);
      }
      ends[lane] = Math.max(ends[lane] ?? 0, span.end);
      span.lane = lanes.count + lane;
    }
    if (ends.length > 0) lanes.groups.push({ label, lane: lanes.count });
    lanes.count += ends.length;
  }
  return lanes;
}

// waterfallStretches splits time at the idle gaps, and gives each busy stretch
// and each span its positions, from and to.
function waterfallStretches(spans, collapse) {
  const stretches = [];
  for (const span of spans) {
    if (!stretches.length || span.start - stretches.at(-1).end > waterfallIdleMs) stretches.push({ start: span.start, end: span.end });
    span.stretch = stretches.at(-1);
    span.stretch.end = Math.max(span.stretch.end, span.end);
  }
  const busy = stretches.reduce((sum, s) => sum + s.end - s.start, 0);
  const gap = Math.max(1, busy * Math.min(0.02, 0.15 / stretches.length)); // all gaps together stay a small part
  stretches.forEach((s, i) => {
    const before = stretches[i - 1];
    s.idle = before ? s.start - before.end : 0;
    s.from = before ? before.to + (collapse ? Math.min(gap, s.idle) : s.idle) : 0;
    s.to = s.from + s.end - s.start;
  });
  for (const span of spans) {
    span.from = span.stretch.from + span.start - span.stretch.start;
    span.to = span.from + span.end - span.start;
  }
  return stretches;
}

// waterfallStep is the shortest round stretch of clock time of at least ms.
function waterfallStep(ms) {
  const seconds = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200];
  return seconds.map((s) => Math.round(s * 1000)).find((step) => step >= ms) ?? Math.ceil(ms / 864e5) * 864e5;
}

const waterfallName = (event) => event.tool || (event.span === 'tool' ? 'Tool call' : 'Request');
const waterfallLength = (event) => (event.durationIsUpperBound ? '≤' : '') + fmt.duration(event.durationMs);

function waterfallText({ event, start }) {
  return [
    `${waterfallName(event)} · ${waterfallLength(event)}${event.isError ? ' · failed' : ''}`,
    event.summary,
    `Started ${fmt.clock(start)} · event ${event.number}${event.tokens == null ? '' : ` · ${fmt.tokens(event.tokens)} tokens`}`,
  ].filter(Boolean).join('\n');
}

// A WaterfallView shows the positions from `from` to `from + length`.
class WaterfallView {
  constructor(spans) {
    this.spans = spans;
    this.lanes = waterfallLanes(spans);
    this.bottom = waterfallTop + this.lanes.count * waterfallLaneHeight + 6;
    this.left = 62;
    this.width = 0; // of the plot, in pixels
    this.current = -1; // the index of the span under the pointer or the keyboard's cursor
    this.range = h('span', { id: 'waterfall-range', class: 'muted' });
    this.box = responsive((width) => this.draw(width));
    this.layOut(true);
    this.hasGaps = this.stretches.length > 1;
    this.listen();
  }

  layOut(collapse) {
    this.collapsed = collapse;
    this.stretches = waterfallStretches(this.spans, collapse);
    this.total = Math.max(10, this.stretches.at(-1).to);
    this.show(0, this.total);
  }

  controls() {
    const button = (id, label, onclick, more) => h('button', { type: 'button', id, onclick, ...more }, label);
    const toggle = (event) => {
      this.layOut(!this.collapsed);
      event.currentTarget.setAttribute('aria-pressed', this.collapsed);
    };
    return h('div', { class: 'controls' },
      button('zoom-in', '+', () => this.zoom(0.5), { 'aria-label': 'Zoom in', title: 'Zoom in' }),
      button('zoom-out', '−', () => this.zoom(2), { 'aria-label': 'Zoom out', title: 'Zoom out' }),
      button('pan-left', '←', () => this.pan(-0.5), { 'aria-label': 'Earlier', title: 'Earlier' }),
      button('pan-right', '→', () => this.pan(0.5), { 'aria-label': 'Later', title: 'Later' }),
      button('zoom-reset', 'Reset', () => this.show(0, this.total)),
      this.hasGaps && button('collapse-idle', 'Collapse idle', toggle, { 'aria-pressed': 'true' }),
      this.range);
  }

  show(from, length) {
    this.length = length;
    this.from = Math.max(0, Math.min(from, this.total - length));
    const [start, end] = [this.timeAt(this.from), this.timeAt(this.from + length)];
    const zoom = Number((this.total / length).toFixed(1));
    this.range.textContent = `${fmt.duration(end - start)} from ${wallClock(start)} · zoom ${fmt.count(zoom)}×`;
    this.redraw();
  }

  // zoom keeps in place what is at `anchor`, a share of the plot's width.
  zoom(factor, anchor = this.anchor()) {
    const length = Math.max(10, Math.min(this.length * factor, this.total));
    this.show(this.from + (this.length - length) * anchor, length);
  }

  // anchor is the current span if it is in view, or else the middle.
  anchor() {
    const span = this.spans[this.current];
    const share = span ? ((span.from + span.to) / 2 - this.from) / this.length : -1;
    return share >= 0 && share <= 1 ? share : 0.5;
  }

  pan(share) { this.show(this.from + this.length * share, this.length); }

  // redraw draws at most once a frame, however many events ask.
  redraw() {
    if (this.pending || !this.width) return;
    this.pending = requestAnimationFrame(() => {
      this.pending = 0;
      this.box.redraw();
    });
  }

  // x is in pixels from the plot's left edge, and clamped to just beyond the plot.
  x(position) { return Math.max(-4, Math.min(((position - this.from) / this.length) * this.width, this.width + 4)); }

  y(lane) { return waterfallTop + 6 + lane * waterfallLaneHeight; }

  visible(part) { return part.to >= this.from && part.from <= this.from + this.length; }

  timeAt(position) {
    const i = this.stretches.findLastIndex((s) => s.from <= position);
    const [s, next] = [this.stretches[i], this.stretches[i + 1]];
    if (position <= s.to || !next) return s.start + position - s.from;
    return s.end + ((position - s.to) / (next.from - s.to)) * next.idle;
  }

  draw(width) {
    this.width = Math.max(1, width - this.left - 2);
    const height = this.bottom + 38;
    const span = this.spans[this.current];
    // The box takes the pointer: a click is lost if what was pressed is drawn anew.
    return svg('svg', { width, height, 'aria-hidden': 'true', 'pointer-events': 'none' },
      this.lanes.groups.map(({ label, lane }) => svg('text', { x: 0, y: this.y(lane) + 12 }, label)),
      svg('svg', { x: this.left, width: this.width + 2, height }, this.drawGaps(), this.drawAxis(), this.drawSpans(),
        span && this.visible(span) && svg('rect', {
          class: 'step-current', x: this.x(span.from) - 1, y: this.y(span.lane) - 2, width: this.x(span.to) - this.x(span.from) + 3, height: 20, rx: 2,
        })));
  }

  // tickAt is the first round time from a position on. Where that falls in a
  // collapsed gap, the moment work resumes stands in for it.
  tickAt(position, step) {
    const offset = data.offset * 60000;
    const time = Math.ceil((this.timeAt(position) + offset) / step) * step - offset;
    if (!this.collapsed) return { time, position: time - this.stretches[0].start };
    const s = this.stretches.find((stretch) => stretch.to >= position) ?? this.stretches.at(-1);
    if (time >= s.start && time <= s.end) return { time, position: s.from + time - s.start };
    const next = this.stretches.find((stretch) => stretch.from >= position);
    return next && { time: next.start, position: next.from };
  }

  drawAxis() {
    const perPixel = this.length / this.width;
    const step = waterfallStep(perPixel * 80);
    const days = wallClock(this.timeAt(this.from)).slice(0, 10) !== wallClock(this.timeAt(this.from + this.length)).slice(0, 10);
    const label = (time) => (step < 1000 ? fmt.clock(time) : step < 60000 ? wallClock(time).slice(11) : wallClock(time).slice(days ? 5 : 11, 16));
    const parts = [];
    for (let tick = this.tickAt(this.from, step); tick && this.x(tick.position) < this.width; tick = this.tickAt(tick.position + perPixel * 79, step)) {
      const [x, text] = [this.x(tick.position), label(tick.time)];
      parts.push(svg('line', { class: 'grid', x1: x, x2: x, y1: waterfallTop, y2: this.bottom + 15 }),
        x + text.length * 6.5 < this.width && svg('text', { x: x + 3, y: this.bottom + 15 }, text));
    }
    return [parts, svg('line', { class: 'grid', x1: 0, x2: this.width, y1: this.bottom, y2: this.bottom }),
      svg('text', { x: this.width / 2, y: this.bottom + 34, 'text-anchor': 'middle' },
        `Time (${data.zone || 'local'})${this.collapsed && this.hasGaps ? ', idle gaps collapsed' : ''}`)];
  }

  drawGaps() {
    const labels = [];
    let [d, drawn, labelled] = ['', -Infinity, 0];
    this.stretches.forEach((s, i) => {
      if (i === 0 || !this.visible({ from: this.stretches[i - 1].to, to: s.from })) return;
      const [x0, x1] = [this.x(this.stretches[i - 1].to), this.x(s.from)];
      if (x1 < drawn + 2) return;
      d += `M${x0},${waterfallTop}H${x1}V${this.bottom}H${x0}z`;
      drawn = x1;
      const [text, middle] = [fmt.duration(s.idle), (x0 + x1) / 2];
      const half = text.length * 3.3;
      if (x1 - x0 < 2 || middle - half < labelled || middle + half > this.width) return;
      labels.push(svg('text', { x: middle, y: waterfallTop - 5, 'text-anchor': 'middle' }, text));
      labelled = middle + half + 10;
    });
    return [svg('path', { class: 'idle-gap', d }), labels];
  }

  // bars is the visible spans in pixels by look. Neighbours on a lane that are
  // too thin to tell apart become one bar, so the width bounds their number.
  bars() {
    const looks = new Map();
    for (const span of this.spans) {
      if (!this.visible(span)) continue;
      if (!looks.has(span.look)) looks.set(span.look, Array.from({ length: this.lanes.count }, () => []));
      const lane = looks.get(span.look)[span.lane];
      const x0 = this.x(span.from);
      const x1 = Math.max(this.x(span.to) - 1, x0 + 1);
      const last = lane.at(-1);
      if (last && x0 < last.x1) last.x1 = Math.max(last.x1, x1);
      else lane.push({ x0, x1, y: this.y(span.lane), event: span.event, own: x1 - x0 });
    }
    return [...looks].map(([look, lanes]) => ({ look, bars: lanes.flat() }));
  }

  // drawSpans makes one path a look, with failures last so that nothing hides them.
  drawSpans() {
    const failed = ({ look }) => look.includes('failed');
    return this.bars().sort((a, b) => failed(a) - failed(b)).map((group) => [
      svg('path', { class: group.look, d: group.bars.map((b) => `M${b.x0.toFixed(1)},${b.y}H${b.x1.toFixed(1)}v16H${b.x0.toFixed(1)}z`).join('') }),
      failed(group) && waterfallCrosses(group.bars),
      group.bars.filter((b) => b.own > 30).map((b) => {
        const [name, length] = [waterfallName(b.event), waterfallLength(b.event)];
        const indent = failed(group) ? 16 : 5;
        const text = [`${name} ${length}`, b.event.tool ?? length, length].find((t) => t.length * 6.6 + indent < b.own);
        return text && svg('text', { class: b.event.durationIsUpperBound ? 'step-label open' : 'step-label', x: Math.max(0, b.x0) + indent, y: b.y + 12 }, text);
      }),
    ]);
  }

  // spanAt is the index of the span within a few pixels of a pointer, or -1.
  spanAt(event) {
    const corner = this.box.getBoundingClientRect();
    const x = event.clientX - corner.left - this.left;
    const lane = Math.floor((event.clientY - corner.top - this.y(0) + 3) / waterfallLaneHeight);
    let [best, nearest] = [-1, this.byTouch ? 16 : 5];
    this.spans.forEach((span, i) => {
      if (span.lane !== lane || !this.visible(span)) return;
      const distance = Math.max(this.x(span.from) - x, x - this.x(span.to), 0);
      if (distance <= nearest) [best, nearest] = [i, distance];
    });
    return best;
  }

  select(i) {
    if (i !== this.current) this.redraw();
    this.current = i;
    if (i < 0) tooltip.hide();
  }

  // step moves the keyboard's cursor, and the view with it if need be.
  step(i) {
    this.select(Math.max(0, Math.min(i, this.spans.length - 1)));
    const span = this.spans[this.current];
    if (span.from < this.from || span.to > this.from + this.length) this.show(span.from - this.length / 4, this.length);
    const corner = this.box.getBoundingClientRect();
    tooltip.show(waterfallText(span), corner.left + this.left + this.x(span.from), corner.top + this.y(span.lane) + 8);
  }

  open(i) {
    if (i < 0) return;
    tooltip.hide();
    const { number } = this.spans[i].event;
    address.note({ waterfall: number }); // where Back leads
    address.go({ event: number });
  }

  returnTo(number) {
    reveal(this.box, 'center');
    this.select(this.spans.findIndex((span) => span.event.number === number));
  }

  onKey(event) {
    const move = (by) => () => {
      if (event.shiftKey) this.pan(by / 4);
      else if (this.current >= 0 && this.visible(this.spans[this.current])) this.step(this.current + by);
      else this.step(this.spans.findIndex((span) => span.to >= this.from));
    };
    const action = {
      ArrowLeft: move(-1), ArrowRight: move(1), Home: () => this.step(0), End: () => this.step(Infinity),
      '+': () => this.zoom(0.5), '=': () => this.zoom(0.5), '-': () => this.zoom(2), 0: () => this.show(0, this.total),
      Enter: () => this.open(this.current),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    tooltip.hide();
    action();
  }

  onWheel(event) {
    const unit = event.deltaMode ? 16 : 1; // some browsers count lines, not pixels
    if (event.ctrlKey || event.metaKey) {
      const anchor = (event.clientX - this.box.getBoundingClientRect().left - this.left) / this.width;
      this.zoom(Math.exp((event.deltaY * unit) / 200), Math.max(0, Math.min(anchor, 1)));
    } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.pan((event.deltaX * unit) / this.width);
    } else return;
    event.preventDefault();
    tooltip.hide();
  }

  onMove(event) {
    const { drag } = this;
    if (drag && (drag.moved ||= Math.abs(event.clientX - drag.x) > (this.byTouch ? 10 : 4))) {
      this.select(-1);
      this.show(drag.from - ((event.clientX - drag.x) / this.width) * this.length, this.length);
      return;
    }
    this.select(this.spanAt(event));
    if (this.current >= 0) tooltip.show(waterfallText(this.spans[this.current]), event.clientX, event.clientY);
  }

  // The listeners are on the box, which outlives each drawing.
  listen() {
    fill(this.box, {
      id: 'waterfall-chart', class: 'session-chart', tabindex: 0, role: 'application',
      'aria-label': `Waterfall of ${fmt.plural(this.spans.length, 'step')}. The left and right arrows step through them, and Enter opens one.`,
      onkeydown: (event) => this.onKey(event),
      onpointermove: (event) => this.onMove(event),
      onpointerdown: (event) => {
        if (event.button !== 0) return;
        this.byTouch = event.pointerType === 'touch';
        this.drag = { x: event.clientX, from: this.from, moved: false };
        this.box.setPointerCapture(event.pointerId);
      },
      onpointerup: () => { [this.dragged, this.drag] = [this.drag?.moved, null]; },
      // A tap's click follows its pointerup, and would land on whatever had been scrolled under the finger.
      onclick: (event) => this.dragged || this.open(this.spanAt(event)),
      onpointercancel: () => { this.drag = null; },
      onpointerleave: () => this.select(-1),
      onblur: () => tooltip.hide(),
    }, []);
    this.box.addEventListener('wheel', (event) => this.onWheel(event), { passive: false });
  }
}
