// The cache section, which both kinds of page show.

const cacheCauseTitles = new Map([
  ['idle', 'Idle past the cache’s life'], ['model', 'Model changed'], ['thinking', 'Thinking level changed'], ['prompt', 'Prompt changed'],
  ['tools', 'Tools changed'], ['edit', 'Context edited'], ['branch', 'Branch jump'], ['newPrompt', 'New prompt'],
]);
const cacheCauseTitle = (cause) => cacheCauseTitles.get(cause) ?? cause[0].toUpperCase() + cause.slice(1);

const cacheNoLossReasons = new Map([
  ['noCache', 'the model reports no cache, so it had none to lose'], ['otherBranch', 'Pi’s rule compared requests on different branches'],
  ['badUsage', 'the recorded usage cannot be one request’s'], ['countedTwice', 'the provider counts the cached tokens in the input too'],
  ['tooSmall', 'the request before was too small to be cached'],
]);

// cacheLoss is unknown with no price, and a bound where a read price is missing.
function cacheLoss(cost, tokens, gaps) {
  if (gaps.unpricedMissedTokens === tokens) return '?';
  return (gaps.atMostMissedTokens === 0 ? '' : gaps.unpricedMissedTokens > 0 ? '~' : '≤') + fmt.cost(cost);
}

function cacheMissCause(miss, cause) {
  const signed = (c) => c && [...(c.added ?? []).map((n) => `+${n}`), ...(c.changed ?? []), ...(c.removed ?? []).map((n) => `−${n}`)].join(', ');
  const change = (c) => c && `${c.from} → ${c.to}`;
  if (cause === 'idle') return `Idle for ${fmt.duration(miss.idleMs)}`;
  const detail = { model: change(miss.models), thinking: change(miss.thinking), prompt: signed(miss.sections), tools: signed(miss.tools) }[cause];
  return cacheCauseTitle(cause) + (detail ? `: ${detail}` : '');
}

// cacheMissKeys is the rows that count a miss: its causes, or why it lost nothing.
const cacheMissKeys = (miss) => (miss.noLoss ? [miss.noLoss] : miss.causes.map((cause) => miss.pattern ?? cause));

function cacheMissCauses(miss) {
  return miss.noLoss ? `Left out: ${cacheNoLossReasons.get(miss.noLoss)}` : cacheMissKeys(miss).map((cause) => cacheMissCause(miss, cause)).join('; ');
}

const cacheMissLoss = (miss) => marked((!miss.noLoss && { atMost: '≤', earlierReply: '~' }[miss.costBasis]) || '', fmt.cost(miss.lostCost));

function cacheSection() {
  const cache = data.cache;
  const { readShare, writeShare } = cache.shares;
  if (readShare.of === 0 && cache.missCount === 0) return null;
  const shares = muted(`Of ${fmt.tokens(readShare.of)} prompt tokens, ${fmt.percent(readShare.rate)} were read from the cache and ${fmt.percent(writeShare.rate)} written to it.`,
    hasSpend(cache.warming) && ` Keeping it warm cost ${fmt.spend(cache.warming)}.`);
  const unused = cache.unusedCaches?.length > 0 && card('Cache not used', ...cache.unusedCaches.map((u) => h('p', null,
    `${u.model} has a price for cache reads, yet ${fmt.plural(u.requests, 'request')} paid in full for ${fmt.tokens(u.repeatedTokens)} tokens that had just been sent. `,
    `A cache would have saved about ${fmt.cost(u.estimatedSaving)}. ${u.step}`)));
  if (cache.missCount === 0) return section('cache', 'Cache', shares, unused || card(null, h('p', null, 'No cache miss was found.')));
  return section('cache', 'Cache', shares, unused, cache.lostCount > 0 && cacheCauses(cache), cacheLeftOut(cache),
    drawer('cause', 'cache', (key) => cacheCauseDetail(cache, key)),
    card('Dearest misses', cacheMisses(cache.misses, 5), partialNote(cache.misses.length, cache.missCount, 'misses')));
}

function cacheCauses({ losses, lostCount, lostCost, lostTokens, lostEstimate, lostGaps }) {
  const isShared = losses.reduce((sum, l) => sum + l.count, 0) !== lostCount;
  const notes = [
    isShared && 'A miss with several causes counts under each; its loss is split evenly.',
    lostGaps.unpricedMissedTokens > 0 && `${fmt.tokens(lostGaps.unpricedMissedTokens)} missed tokens have no price and are not in the loss.`,
    lostEstimate > 0 && `Those that have a list price come to an estimated ${fmt.cost(lostEstimate)}.`,
    lostGaps.atMostMissedTokens > 0 && `${fmt.tokens(lostGaps.atMostMissedTokens)} missed tokens have no read price and count in full.`,
  ].filter(Boolean);
  const pattern = losses.find((l) => l.cause === 'newPrompt');
  return card(`Loss by cause: ${cacheLoss(lostCost, lostTokens, lostGaps)} in ${fmt.plural(lostCount, 'miss', 'misses')}`, table([
    linkedColumn(nameColumn('Cause', (l) => cacheCauseTitle(l.cause)), (l) => ({ cause: l.cause })),
    figureColumn('Loss', (l) => l.lostCost, (cost, l) => cacheLoss(cost, l.lostTokens, l.gaps)),
    barColumn(losses, (l) => (lostCost > 0 ? l.lostCost : l.lostTokens)), figureColumn('Misses', (l) => l.count),
    figureColumn('Tokens paid again', (l) => l.lostTokens, fmt.tokens),
  ], losses),
  pattern && h('p', null, `At ${fmt.plural(pattern.count, 'new prompt')}, the first request read next to nothing from the cache, `,
    `with no long pause or recorded change before it. ${pattern.likely}`),
  notes.length > 0 && muted(notes.join(' ')));
}

// cacheLeftOut says why the loss is less than Pi's figure.
function cacheLeftOut(cache) {
  if (!cache.notLost?.length) return null;
  const cost = (part) => cacheLoss(part.missedCost, part.missedTokens, part);
  return card('Left out of the loss', table([
    linkedColumn(nameColumn('Because', (n) => cacheNoLossReasons.get(n.reason)), (n) => ({ cause: n.reason })),
    figureColumn('By Pi', (n) => n.missedCost, (_, n) => cost(n)),
    figureColumn('Misses', (n) => n.count), figureColumn('Tokens', (n) => n.missedTokens, fmt.tokens),
  ], cache.notLost), muted(`In all, Pi’s rule counts ${fmt.plural(cache.missCount, 'miss', 'misses')} and ${cost(cache)}.`));
}

// cacheCauseDetail lists the misses behind one row of the losses, or of what they leave out.
function cacheCauseDetail(cache, key) {
  const row = cache.losses?.find((l) => l.cause === key) ?? cache.notLost?.find((n) => n.reason === key);
  if (!row) return ['No such cause', muted('No miss in this report has that cause.')];
  const misses = cache.misses.filter((miss) => cacheMissKeys(miss).includes(key));
  return [
    `${row.cause ? cacheCauseTitle(key) : 'Left out'}: ${fmt.plural(row.count, 'miss', 'misses')}`,
    misses.length > 0 ? cacheMisses(misses, 10) : row.worst && h('p', null, 'The dearest is at ', placeLabel(row.worst.file, row.worst.line), '.'),
    row.cause && misses.some((miss) => miss.causes.length > 1) && muted('Each miss shows its whole loss here; the table of causes splits it.'),
    partialNote(misses.length, row.count, 'such misses'),
  ];
}

function cacheMisses(misses, top) {
  const requests = new Map((data.session?.points ?? []).map((point) => [point.line, point.request]));
  const request = (m) => requests.has(m.line) && link({ request: requests.get(m.line) }, fmt.count(requests.get(m.line)));
  return table([
    nameColumn('After', cacheMissCauses),
    figureColumn('Loss', (m) => m.lostCost, (_, m) => cacheMissLoss(m)), figureColumn('Tokens', (m) => m.lostTokens, fmt.tokens),
    figureColumn('Time', (m) => m.timestamp, fmt.time), requests.size > 0 && { title: 'Request', number: true, cell: request },
    { title: 'At', cell: (m) => placeLabel(m.file, m.line) },
  ].filter(Boolean), misses.toSorted((a, b) => (b.lostCost ?? 0) - (a.lostCost ?? 0) || b.lostTokens - a.lostTokens), { top, sorted: 1 });
}
