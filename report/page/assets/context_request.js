// One request of the context chart, at #request=N, and the list of the largest steps.

const numberedSteps = 5;

// largestSteps leaves out the first request, which grew from nothing.
function largestSteps(points) {
  return points.filter((point) => point.request > 1 && !point.filtered && point.change > 0).sort((a, b) => b.change - a.change).slice(0, 10);
}

function largestStepsCard(steps) {
  if (steps.length === 0) return null;
  const rank = (point) => steps.indexOf(point) < numberedSteps && h('span', { class: 'step-rank' }, steps.indexOf(point) + 1);
  const rise = (point) => link({ request: point.request }, `${fmt.change(point.change)} at request ${fmt.count(point.request)}`);
  return fill(card('Largest steps', table([
    { title: 'Step', cell: (point) => [rank(point), rise(point)] },
    { title: 'Largest addition', wide: true, cell: (point) => point.added?.[0]?.title ?? '?' },
    { title: 'Its size', number: true, cell: (point) => stateEstimate(point.added?.[0]?.tokens) },
    { title: 'At', cell: (point) => point.added?.[0] && lineLink(point.added[0].line) },
  ], steps, { top: numberedSteps })), { id: 'context-steps' }, []);
}

function requestDrawer(points, misses, chart) {
  const last = points.at(-1).request;
  address.on('request', () => {}, () => chart.mark(-1));
  return drawer('request', 'context', (value) => {
    const wanted = Number(value);
    const i = Number.isInteger(wanted) && wanted > 0 ? points.findIndex((point) => point.request >= wanted) : -1;
    chart.mark(i);
    if (i < 0) return ['No such request', muted(`The chart has requests 1 to ${fmt.count(last)}.`)];
    const point = points[i];
    const neighbour = (other, text) => other && link({ request: other.request }, text(fmt.count(other.request)));
    return [
      `Request ${fmt.count(point.request)} of ${fmt.count(last)}`,
      point.request !== wanted && h('p', { class: 'notice' }, `Request ${fmt.count(wanted)} is not among those drawn; this is the next that is.`),
      requestGrowth(point), requestEvents(point, misses.get(i) ?? []), requestAdditions(point),
      h('p', { class: 'request-links' }, neighbour(points[i - 1], (n) => `‹ Request ${n}`), neighbour(points[i + 1], (n) => `Request ${n} ›`),
        h('span', null, lineLink(point.line, `Its reply, line ${point.line}`))),
    ];
  }, (box) => {
    // A reader who chose on the chart keeps the chart, its tooltip and the focus.
    if (!chart.isChoosing) return reveal(box, 'nearest');
    chart.isChoosing = false;
    const hidden = box.getBoundingClientRect().bottom + 8 - innerHeight;
    const room = chart.getBoundingClientRect().top - document.querySelector('nav').offsetHeight;
    if (hidden > 0 && room > 0) scrollBy(0, Math.min(hidden, room));
  });
}

function requestGrowth({ request, tokens, change, model, timestamp }) {
  const growth = change === 0 ? 'as many as' : [h('strong', null, fmt.count(Math.abs(change))), change > 0 ? ' more than' : ' fewer than'];
  return h('p', null, 'It sent ', h('strong', null, fmt.count(tokens)), ' tokens', request > 1 && [', ', growth, ' the request before'], '. ',
    h('span', { class: 'muted' }, dottedText(model, timestamp && fmt.time(timestamp))));
}

// requestEvents has the compaction and the misses. Where the points are a sample, a miss may be an earlier request's.
function requestEvents(point, misses) {
  return [
    point.compaction > 0 && h('p', { class: 'notice' }, 'A compaction came before it, at ', lineLink(point.compaction), '.'),
    misses.map((miss) => h('p', { class: 'notice caution' },
      miss.line === point.line ? 'It missed the cache' : ['An earlier request, at ', lineLink(miss.line), ', missed the cache'],
      !miss.noLoss && ` and paid again for ${fmt.plural(miss.lostTokens, 'token')}${miss.lostCost == null ? '' : `, a loss of ${cacheMissLoss(miss)}`}`,
      miss.noLoss ? '. ' : '. Cause: ', link({ cause: cacheMissKeys(miss)[0] }, cacheMissCauses(miss)), '.')),
  ];
}

function requestAdditions({ added, smaller, smallerTokens, change, compaction }) {
  const rows = [...(added ?? [])];
  if (smaller) rows.push({ title: fmt.plural(smaller, 'smaller addition'), tokens: smallerTokens });
  const rest = change - rows.reduce((sum, row) => sum + row.tokens, 0);
  if (Math.abs(rest) > rows.length + (smaller ?? 0)) { // each size is rounded
    const title = rest > 0 ? 'Not traced to a new entry' : compaction ? 'Removed by the compaction' : 'Earlier content that left the context or shrank';
    rows.push({ title, tokens: rest });
  }
  return rows.length > 0 && [table([
    { title: 'What changed', wide: true, cell: (row) => row.title },
    { title: 'Tokens', number: true, cell: (row) => (row.tokens < 0 ? '-' : '') + stateEstimate(Math.abs(row.tokens)) },
    { title: 'At', cell: (row) => row.line && lineLink(row.line) },
  ], rows, { top: rows.length, wraps: true }), muted('The change is measured. Its split among the entries is an estimate.')];
}
