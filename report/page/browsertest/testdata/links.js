// followLinks follows the links of a report, and those that appear on the way. It returns how many
// there were, and what was wrong with any. It runs in the page, since a round trip for each would be slow.
// The page is not displayed meanwhile, or each link would lay it out anew.
async function followLinks() {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const seen = (selector) => all(selector).filter((e) => !e.closest('[hidden], dialog:not([open])'));
  const settle = () => new Promise((done) => setTimeout(done));
  const deadEnd = /^(No such|No finding|No event matches|This page has no|This report has no)|has no event on this page/;
  const misprint = /\bNaN\b|^undefined|undefined$|\[object |\x1b|\[\d+(;\d+)*m|~<|~\?/;
  const faults = new Set();
  const hrefs = new Set();

  function gather() {
    for (const a of all('a')) {
      if (a.getAttribute('href')?.startsWith('#')) hrefs.add(a.getAttribute('href'));
      else faults.add(`the link "${a.textContent}" has no place`);
    }
  }

  document.body.style.display = 'none';
  for (const details of all('details')) details.open = true;
  for (const button of all('button')) if (!button.hidden && button.textContent.startsWith('Show more (')) button.click();
  await settle();
  gather();
  for (const href of hrefs) {
    const place = address.read(href);
    history.replaceState(null, '', href);
    address.follow();
    if (place.turn) await settle(); // it is drawn once open
    const isKnown = (key) => (key === 'section' ? document.getElementById(place.section) : key in address.kept() || address.watchers.some((w) => w.key === key));
    if (!Object.keys(place).some(isKnown)) faults.add(`${href} opens nothing`);
    for (const e of seen('.drawer :is(h3, p), dialog :is(h2, h3, p), #turn-absent, #event-detail .notice, .event-empty')) {
      if (deadEnd.test(e.textContent)) faults.add(`${href}: ${e.textContent}`);
    }
    if (place.events || place.tool) document.querySelector('#event-clear')?.click();
    if (place.raw || place.event) all('#event-detail .notice').forEach((e) => e.remove()); // or it would count against the next
    gather();
  }
  for (const texts = document.createTreeWalker(document.querySelector('main'), NodeFilter.SHOW_TEXT); texts.nextNode();) {
    if (misprint.test(texts.currentNode.data)) faults.add(`misprint: ${texts.currentNode.data.slice(0, 80)}`);
  }
  return { count: hrefs.size, faults: [...faults] };
}
