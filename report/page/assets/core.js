// What every part of the page shares. The script files are joined in the order
// of their names, and then start() runs. Data enters the page only as text
// nodes and attributes, never as markup.

const data = JSON.parse(document.getElementById('data').textContent);

// Payloads are most of a large page, so they are parsed only when one is first wanted.
let payloads;
const payloadAt = (index) => (payloads ??= JSON.parse(document.getElementById('payloads').textContent))[index];

// h('td', {class: 'number', onclick}, child, ...) makes an element. A child is
// a node, text, or a list of those; null and false are left out.
function h(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

// svg is h for an SVG element.
function svg(tag, attributes, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (name === 'style') Object.assign(element.style, value); // the policy forbids the attribute
    else if (value !== false && value != null) element.setAttribute(name, value === true ? '' : value);
  }
  for (const child of children.flat(Infinity)) {
    if (child !== false && child != null) element.append(child);
  }
  return element;
}

// wallClock is "2026-07-04 09:30:00" in the zone that the report was made for.
const wallClock = (() => {
  try {
    const format = new Intl.DateTimeFormat('sv-SE', { timeZone: data.zone, dateStyle: 'short', timeStyle: 'medium' });
    return (ms) => format.format(ms);
  } catch {
    return (ms) => new Date(ms + data.offset * 60000).toISOString().replace('T', ' ');
  }
})();

const seriesColor = (i) => `var(--c${Math.min(i, 6)})`;

function section(id, title, ...children) {
  return h('section', { id, 'aria-labelledby': `${id}-title` }, h('h2', { id: `${id}-title` }, title), children);
}

function card(title, ...children) {
  return h('div', { class: 'card' }, title && h('h3', null, title), children);
}

// A tile whose value is a link follows it from anywhere on the tile.
function tile(label, value, note) {
  if (value instanceof HTMLAnchorElement) value.setAttribute('aria-label', `${label}: ${value.textContent}`);
  return h('div', { class: 'card tile' }, h('span', { class: 'muted' }, label), h('strong', null, value), note && h('small', null, note));
}

// sectionLink leads to the first of some sections that the page turns out to have.
const sectionLink = (ids, ...children) => h('a', { 'data-sections': ids.join(' ') }, children);

function joinSectionLinks() {
  for (const a of document.querySelectorAll('a[data-sections]')) {
    const id = a.dataset.sections.split(' ').find((id) => document.getElementById(id));
    if (id) a.href = `#${id}`;
    else a.replaceWith(...a.childNodes);
  }
}

// drawer is a card that shows what is behind a figure while the address has a key.
// draw(value) gives its title and content; closing it leads back to the row that opened it, or else to a section.
function drawer(key, home, draw, show = reveal) {
  const box = h('div', { id: `${key}-detail`, class: 'card drawer', role: 'region', 'aria-labelledby': `${key}-detail-title`, hidden: true });
  let drawn;
  const close = (event) => { event.preventDefault(); address.leave(key, home); };
  address.on(key, (value) => {
    if (value !== drawn) {
      const [title, ...content] = draw((drawn = value));
      box.replaceChildren();
      fill(box, null, [h('div', { class: 'drawer-head' }, h('h3', { id: `${key}-detail-title` }, title), h('a', { href: `#${home}`, onclick: close }, 'Close')), content]);
    }
    box.hidden = false;
    show(box);
  }, () => { box.hidden = true; });
  return box;
}

const muted = (...children) => h('p', { class: 'muted' }, children);

// commandBox is text to paste. Where the browser refuses the clipboard, its button selects the text.
function commandBox(text) {
  const box = h('pre', { class: 'command' }, text);
  async function copy({ target: button }) {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = 'Copied';
    } catch {
      getSelection().selectAllChildren(box);
      button.textContent = document.execCommand('copy') ? 'Copied' : 'Selected';
    }
  }
  return h('div', { class: 'paste' }, box, h('button', { type: 'button', 'aria-live': 'polite', onclick: copy, onblur: (e) => { e.target.textContent = 'Copy'; } }, 'Copy'));
}

function bar(share) {
  return h('span', { class: 'bar', 'aria-hidden': 'true' }, h('span', { style: { width: `${(share || 0) * 100}%` } }));
}

function legend(items) {
  return h('div', { class: 'legend' }, items.map(({ label, color }) =>
    h('span', null, h('span', { class: 'swatch', style: { background: color } }), label)));
}

// needsDetail says how to get text that the report leaves out.
function needsDetail(what) {
  return h('p', { class: 'notice' }, `This report leaves out ${what}. To include it, masked, run `, h('code', null, 'piscope report --detail'), '.');
}

// The one tooltip. A chart calls show as its pointer or keyboard cursor moves.
const tooltip = {
  element: h('div', { class: 'tooltip', role: 'status', hidden: true }),
  show(text, x, y) {
    const box = this.element;
    box.textContent = text;
    box.hidden = false;
    box.classList.remove('pinned');
    box.style.left = '0';
    const left = x + 14 + box.offsetWidth > innerWidth ? x - 14 - box.offsetWidth : x + 14;
    box.style.left = `${Math.max(4, left)}px`;
    box.style.top = `${Math.max(4, Math.min(y + 14, innerHeight - box.offsetHeight - 4))}px`;
  },
  // pin fixes it to the page, where it stays through scrolling until the next press.
  pin() {
    if (this.isPinned()) return;
    this.element.style.top = `${parseFloat(this.element.style.top) + scrollY}px`;
    this.element.classList.add('pinned');
  },
  isPinned() { return this.element.classList.contains('pinned'); },
  hide() { this.element.hidden = true; },
};

// responsive returns a box that draw(width) refills whenever its width changes.
function responsive(draw) {
  const box = h('div');
  let drawn = 0;
  box.redraw = () => box.replaceChildren(draw(drawn));
  new ResizeObserver(() => {
    if (box.clientWidth === 0 || box.clientWidth === drawn) return;
    drawn = box.clientWidth;
    requestAnimationFrame(box.redraw);
  }).observe(box);
  return box;
}

// ticks lists round values from 0 to the first at or above max.
function ticks(max, about = 4) {
  const rough = (max || 1) / about;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 2.5, 5, 10].find((n) => n * power >= rough) * power;
  return Array.from({ length: Math.ceil((max || 1) / step) + 1 }, (_, i) => i * step);
}

function themeButton() {
  const root = document.documentElement;
  const isDark = () => (root.dataset.theme ? root.dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches);
  const change = () => forAllReports.set('theme', (root.dataset.theme = isDark() ? 'light' : 'dark'));
  if (forAllReports.get('theme')) root.dataset.theme = forAllReports.get('theme');
  return h('button', { type: 'button', id: 'theme', onclick: change }, 'Light / dark');
}

function warningsNotice() {
  if (data.warningCount === 0) return null;
  const where = (w) => (w.file ? `${w.file}${w.line ? ':' + w.line : ''}: ` : '');
  return h('details', { class: 'notice' }, h('summary', { class: 'warn' }, `${fmt.plural(data.warningCount, 'warning')} about the input`),
    h('ul', null, data.warnings.map((w) => h('li', null, where(w), w.message))));
}

function start() {
  const sections = (data.history ? historySections() : sessionSections()).filter(Boolean);
  const links = sections.map((s) => h('a', { href: `#${s.id}` }, s.firstChild.textContent));
  document.body.append(
    h('header', { class: 'page' }, h('span', { class: 'brand' }, 'piscope'), h('h1', null, data.title),
      muted(`${data.scope} · made ${fmt.time(data.generated)} ${data.zone || 'local time'}`)),
    h('nav', { 'aria-label': 'Sections' }, h('div', { class: 'page' }, links, themeButton())),
    h('main', { class: 'page' }, warningsNotice(),
      data.withheld && h('p', { class: 'notice' }, `Left out: ${data.withheld}.`), sections),
    h('footer', { class: 'page' }, data.notes.map((note) => h('p', null, note)),
      h('p', null, 'Costs are what Pi recorded, at list prices. ~ marks an estimate, ≤ an upper bound, and ? what was not recorded.'),
      !data.detail && needsDetail('conversation text')),
    tooltip.element);
  joinSectionLinks();
  addEventListener('scroll', () => tooltip.isPinned() || tooltip.hide(), { passive: true });
  addEventListener('pointerdown', () => tooltip.isPinned() && tooltip.hide(), { capture: true });
  addEventListener('keydown', (event) => event.key === 'Escape' && tooltip.hide());
  address.start();
}
