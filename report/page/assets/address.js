// The reader's place lives in the URL's fragment, as in #line=289 or #session=7c1e4b52&line=14,
// so that links, Back and reload work. A bare word, as in #tools, is the key `section`.
const address = {
  watchers: [],
  keepers: [],
  departures: [], // where the reader stood on following each link

  // on calls open(value, place) whenever the place has the key, and close() when it no longer has.
  // Watchers run in the order that they were added.
  on(key, open, close) { this.watchers.push({ key, open, close }); },

  // keep is for keys that say how the page is shown, as a sort or the scope does. They stay in the
  // address from link to link. It calls apply(value, ...) now, and whenever one of them changes.
  keep(keys, apply) {
    this.keepers.push({ keys: [keys].flat(), apply });
    this.apply(this.keepers.at(-1));
  },
  apply(keeper) {
    const values = keeper.keys.map((key) => this.get(key));
    if (keeper.values?.every((value, i) => value === values[i])) return;
    keeper.values = values;
    keeper.apply(...values);
  },
  kept(place = this.read()) { return Object.fromEntries(this.keepers.flatMap(({ keys }) => keys.map((key) => [key, place[key] || undefined]))); },

  // href spells a place such as {line: 289}, leaving out empty values. read is its reverse.
  href: ({ section, ...rest }) => `#${[section, `${new URLSearchParams(Object.entries(rest).filter(([, value]) => value != null && value !== ''))}`].filter(Boolean).join('&')}`,
  read: (hash = location.hash) => Object.fromEntries(new URLSearchParams(hash.slice(1).replace(/^[^=&]+(&|$)/, 'section=$&'))),
  get(key) { return this.read()[key] || undefined; },

  // note records a place that the page already shows, and set changes a kept key. Neither makes a step for Back.
  note(place) { history.replaceState(null, '', this.href({ ...this.kept(), ...place })); },
  set(key, value) {
    this.note({ ...this.read(), [key]: value });
    this.keepers.forEach((keeper) => this.apply(keeper));
  },

  // go follows a place as a link would.
  go(place, from = document.activeElement) {
    const href = this.href({ ...this.kept(), ...place });
    if (href !== (location.hash || '#')) {
      const twins = `[id="${from.parentElement?.closest('[id]')?.id}"] a[href="${CSS.escape(from.getAttribute('href'))}"]`; // to find it again if it is drawn anew
      const find = ((n) => () => (from.isConnected ? from : document.querySelectorAll(twins)[n]))([...document.querySelectorAll(twins)].indexOf(from));
      this.departures.push({ id: Math.random(), place: this.read(), find, top: from.getBoundingClientRect().top });
      history.replaceState(this.departures.at(-1).id, '');
      history.pushState(null, '', href);
    }
    this.follow();
  },

  // leave closes what a key opened, and returns to the row that opened it, or else to a section.
  leave(key, section) {
    const departure = this.departures.findLast(({ place }) => !place[key]);
    history.pushState(null, '', this.href({ ...(departure?.place ?? { section }), ...this.kept() }));
    this.follow(departure);
  },

  // follow shows the address. On a return to a departure, what is still open is left as it is.
  follow(departure) {
    const place = this.read();
    this.keepers.forEach((keeper) => this.apply(keeper));
    // A session's sheet lies over the page, which waits beneath it.
    const watchers = this.watchers.filter((w) => !(place.session && data.history) || w.key === 'session');
    const unkept = this.href({ ...place, ...Object.fromEntries(Object.keys(this.kept()).map((key) => [key, null])) });
    for (const w of watchers) if (w.shown && !place[w.key]) w.close?.();
    for (const w of watchers) {
      const isShown = departure && w.shown === unkept;
      w.shown = place[w.key] && unkept;
      if (w.shown && !isShown) w.open(place[w.key], place);
    }
    const row = departure?.find?.();
    if (row?.getClientRects().length > 0) {
      row.focus({ preventScroll: true });
      (row.closest('dialog') ?? window).scrollBy(0, row.getBoundingClientRect().top - departure.top);
    } else if (document.getElementById(place.section)) {
      fill(document.getElementById(place.section), { tabindex: -1 }, []).focus({ preventScroll: true });
      document.getElementById(place.section).scrollIntoView();
    }
  },

  start() {
    addEventListener('hashchange', ({ oldURL }) => {
      const departure = this.departures.find(({ id }) => id === history.state);
      this.departures.push(departure ?? { place: this.read(new URL(oldURL).hash) });
      this.follow(departure);
    });
    addEventListener('click', (event) => {
      const a = event.target.closest?.('a[href^="#"]');
      if (!a || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.go(this.read(a.getAttribute('href')), a);
    });
    // Charts take their size a frame later, and would push the place out of view.
    requestAnimationFrame(() => requestAnimationFrame(() => requestAnimationFrame(() => this.follow())));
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
  if (data.session) return h(hasLine(line) ? 'a' : 'span', { ...attributes, href: hasLine(line) && address.href({ line }) }, `line ${line}`);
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

// forAllReports holds the theme, and forThisReport what is not in the address, for as long as the tab lives.
const forAllReports = preferences(() => localStorage, () => 'piscope:');
const forThisReport = preferences(() => sessionStorage, () => `piscope:${location.pathname}:${data.generated}:`);
