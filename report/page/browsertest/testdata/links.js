// followLinks follows the links of a report, and those that appear on the way. It returns how many
// there were, and what was wrong with any. It runs in the page, since a round trip for each would be slow.
// It spoils the page, which loses its display and its address: each link would else cost a layout and a navigation.
async function followLinks() {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const settle = () => new Promise((done) => setTimeout(done));
  const deadEnd = /^(No such|No finding|No event matches|This page has no|This report has no)|has no event on this page/;
  const misprint = /\bNaN\b|^undefined|undefined$|\[object |\x1b|\[\d+(;\d+)*m|~<|~\?/;
  const boxes = all('.drawer, dialog, #turn-absent, #event-detail, .event-empty'); // where a dead end is told
  const isShown = (box) => !box.closest('[hidden], dialog:not([open])');
  const sayings = (box) => (box.matches('p') ? [box] : all(box.id === 'event-detail' ? '.notice' : 'h2, h3, p', box));
  const faults = new Set();
  const hrefs = new Set();

  function gather(root) {
    for (const a of root.matches('a') ? [root] : all('a', root)) {
      if (a.getAttribute('href')?.startsWith('#')) hrefs.add(a.getAttribute('href'));
      else faults.add(`the link "${a.textContent}" has no place`);
    }
  }
  const gatherAdded = (records) => records.flatMap((r) => [...r.addedNodes]).filter((e) => e instanceof Element && e.isConnected).forEach(gather);
  const additions = new MutationObserver(gatherAdded);

  let current = '#';
  const { read } = address;
  address.read = (hash = current) => read(hash);
  address.note = (place) => { current = address.href({ ...address.kept(), ...place }); };
  document.body.style.display = 'none';

  for (const details of all('details')) details.open = true;
  for (const button of all('button')) if (!button.hidden && button.textContent.startsWith('Show more (')) button.click();
  await settle();
  gather(document.body);
  additions.observe(document.body, { childList: true, subtree: true });
  for (const href of hrefs) {
    const place = read((current = href));
    address.follow();
    if (place.turn) await settle(); // it is drawn once open
    const isKnown = (key) => (key === 'section' ? document.getElementById(place.section) : key in address.kept() || address.watchers.some((w) => w.key === key));
    if (!Object.keys(place).some(isKnown)) faults.add(`${href} opens nothing`);
    for (const e of boxes.filter(isShown).flatMap(sayings)) {
      if (deadEnd.test(e.textContent)) faults.add(`${href}: ${e.textContent}`);
    }
    gatherAdded(additions.takeRecords());
    if (place.events || place.tool) document.querySelector('#event-clear')?.click();
    if (place.raw || place.event) all('#event-detail .notice').forEach((e) => e.remove()); // or it would count against the next
    if (place.turn) document.querySelector('#turn-absent').hidden = true; // likewise
  }
  for (const texts = document.createTreeWalker(document.querySelector('main'), NodeFilter.SHOW_TEXT); texts.nextNode();) {
    if (misprint.test(texts.currentNode.data)) faults.add(`misprint: ${texts.currentNode.data.slice(0, 80)}`);
  }
  return { count: hrefs.size, faults: [...faults] };
}
