// The reader's place lives in the URL's fragment, as in #line=289 or #session=7c1e4b52&line=14,
// so that links, Back and reload work. A bare word, as in #tools, is a section.
const address = {
  watchers: [],

  // on calls open(value, place) whenever the place has the key, and close() when it no longer has.
  // Watchers run in the order that they were added.
  on(key, open, close) { this.watchers.push({ key, open, close, isOpen: false }); },

  // href spells a place such as {line: 289}, leaving out empty values.
  href: (place) => `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value != null && value !== ''))}`,

  // go follows a place as a link would.
  go(place) {
    if (this.href(place) === location.hash) this.follow();
    else location.hash = this.href(place);
  },

  // note records a place that the page already shows, with no new step for Back.
  note(place) { history.replaceState(null, '', this.href(place)); },

  follow() {
    const place = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    for (const w of this.watchers) {
      if (w.isOpen && !place[w.key]) w.close?.();
      w.isOpen = Boolean(place[w.key]);
    }
    for (const w of this.watchers) if (w.isOpen) w.open(place[w.key], place);
  },

  start() {
    addEventListener('hashchange', () => this.follow());
    // A link to the present place changes nothing, but the reader has since scrolled away from it.
    addEventListener('click', (event) => location.hash && event.target.closest?.('a')?.getAttribute('href') === location.hash && this.follow());
    // Charts take their size a frame later, and would push the place out of view.
    requestAnimationFrame(() => requestAnimationFrame(() => requestAnimationFrame(() => {
      document.getElementById(location.hash.slice(1))?.scrollIntoView();
      this.follow();
    })));
  },
};

const link = (place, ...children) => h('a', { href: address.href(place) }, children);

// reveal brings the end of a link into view, marks it and gives it the focus.
function reveal(element, block = 'start') {
  for (let outer = element.closest('details'); outer; outer = outer.parentElement.closest('details')) outer.open = true;
  document.querySelector('.revealed')?.classList.remove('revealed');
  element.classList.add('revealed');
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.scrollIntoView({ block });
  element.focus({ preventScroll: true });
}

let sessionsByFile;

// sessionsIn is the rows of a history's sessions that have a file. Only a joined file has several.
function sessionsIn(file) {
  sessionsByFile ??= Map.groupBy(data.history ? historySessions().values() : [], (s) => s.file);
  return sessionsByFile.get(file) ?? [];
}

// sessionAt is the row of the session that has a line of a file, if the page holds it.
function sessionAt(file, line = Infinity) {
  const before = (s) => s.linesBefore ?? 0;
  return sessionsIn(file).filter((s) => before(s) < line).sort((a, b) => before(b) - before(a))[0];
}

// placeLabel links to a line of the page's own session, or of one session of a history.
function placeLabel(file, line) {
  const id = sessionAt(file, line)?.ref;
  const attributes = { class: 'place mono', title: `${file}:${line}` };
  if (data.session) return h('a', { ...attributes, href: address.href({ line }) }, `line ${line}`);
  if (id) return h('a', { ...attributes, href: address.href({ session: id, line }) }, `${id}:${line}`);
  return h('span', attributes, `${file.split(/[\\/]/).pop()}:${line}`);
}

// A preference outlives a reload. Where the browser refuses storage, it lasts as long as the page.
function preferences(storage, prefix) {
  const attempt = (use) => { try { return use(storage()); } catch { return null; } };
  const own = new Map();
  return {
    get: (key) => own.get(key) ?? attempt((s) => JSON.parse(s.getItem(prefix() + key))),
    set(key, value) {
      own.set(key, value);
      attempt((s) => s.setItem(prefix() + key, JSON.stringify(value)));
    },
  };
}

// forAllReports holds the theme, and forThisReport the sorts and filters, for as long as the tab lives.
const forAllReports = preferences(() => localStorage, () => 'piscope:');
const forThisReport = preferences(() => sessionStorage, () => `piscope:${location.pathname}:${data.generated}:`);
