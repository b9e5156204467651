// Draws the sections that Go lays out from the commands' own views: see render/web.go and report/web.go.

const tones = [null, 'muted', 'strong', 'good', null, 'warn', 'bad', null]; // by render.Tone

// codeSpans sets the `quoted` commands of a sentence in code type.
const codeSpans = (text) => text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? h('code', null, part) : part));

function drawCell({ kind, text = '', value, tone, file, line, part }) {
  if (kind === 'bar') return value > 0 && bar(value);
  if (kind === 'command') return commandBox(text);
  if (kind === 'place') return line ? placeLabel(file, line) : sessionAt(file) ? historySessionLink(sessionAt(file)) : file;
  if (part) return link(Object.fromEntries(part.flatMap((key, i) => (i % 2 ? [] : [[key, part[i + 1]]]))), text);
  if (line) return [text, ' ', placeLabel(file, line)];
  return text !== '' && (tones[tone] ? h('span', { class: tones[tone] }, text) : text);
}

const drawCells = (cells, between) => cells.map((cell, i) => [i > 0 && between, drawCell(cell)]);
const drawQuote = ({ quote, code }) => quote && h(code ? 'pre' : 'p', { class: 'quote' }, quote);

// blockDrawers has a function for each kind of block.
const blockDrawers = {
  facts: ({ rows }) => factList(rows.map(({ label, cells }) => [label, drawCells(cells, ' ')])),
  prose: ({ rows: [row] }) => (row.code && row.quote ? commandBox(row.quote) : drawQuote(row)),
  dialogue: ({ rows }) => rows.map((row) => h('div', { class: 'passage' }, h('p', null, drawCells(row.cells ?? [], ' · ')), drawQuote(row))),
  note({ rows: [{ cells: [cell] }] }) {
    if (cell.part?.[0] === 'tool' && !hasCallOf(cell.part[1])) return muted('Its calls are outside the range of this report.');
    const look = { warn: 'notice caution', good: 'advice-step' }[tones[cell.tone]] ?? tones[cell.tone];
    return h('p', { class: look }, cell.part || cell.line ? drawCell(cell) : codeSpans(cell.text));
  },
  table({ columns, rows, total, top }) {
    const order = (i) => {
      if (rows.length < 2 || rows.some((row) => row.cells[i].kind)) return null;
      return rows.some((row) => row.cells[i].value != null) ? (row) => row.cells[i].value : (row) => row.cells[i].text;
    };
    return table(columns.map(({ name, ...look }, i) => ({
      ...look, title: name || h('span', { class: 'unseen' }, 'Relative size'), cell: (row) => drawCell(row.cells[i]), sort: order(i),
    })), rows, { top: top || 10, total: total && rows.length > 1 && { cells: total } });
  },
};

const drawBlocks = (blocks) => blocks.map((block) => [block.heading && h('h3', null, block.heading), blockDrawers[block.kind](block)]);

// drawCards gives each block a card, which the notes and prose that follow it share.
function drawCards(blocks) {
  const cards = [];
  for (const block of blocks) {
    if (cards.length === 0 || !['note', 'prose'].includes(block.kind)) cards.push(card());
    fill(cards.at(-1), null, drawBlocks([block]));
  }
  return cards;
}

const offerHead = ({ saves, about }, i) => [h('span', { class: 'advice-rank' }, i + 1), h('strong', { class: 'good' }, saves), h('span', { class: 'muted' }, ` ${about} `)];

function drawTips(tips, draw = (tip) => drawBlocks(tip.blocks)) {
  const cards = tips.map((tip, i) => h('li', { class: 'card' }, h('p', null, offerHead(tip, i)), draw(tip)));
  const rest = cards.splice(6);
  return tips.length > 0 && [
    h('h3', { class: 'advice-title' }, 'What to change ', h('span', { class: 'muted' }, 'Savings are estimates, and they overlap.')),
    h('ol', { class: 'advice' }, cards),
    rest.length > 0 && disclosure(fmt.plural(rest.length, 'smaller saving'), false, h('ol', { class: 'advice', start: cards.length + 1 }, rest)),
  ];
}

// drawPlans folds each plan. #plan=2 leads to one, and plans=1,2 keeps them open.
function drawPlans(plans) {
  const remember = () => address.set('plans', cards.flatMap((plan, i) => (plan.open ? [i + 1] : [])).join());
  const cards = plans.map((plan, i) => h('details', { class: 'card plan', id: `plan-${i + 1}`, ontoggle: remember },
    h('summary', null, offerHead(plan, i), h('span', { class: 'plan-title' }, plan.title)), h('div', { class: 'plan-body' }, drawBlocks(plan.blocks))));
  address.keep('plans', (open) => cards.forEach((plan, i) => { plan.open = (open ?? '').split(',').includes(`${i + 1}`); }));
  address.on('plan', (n) => cards[n - 1] && reveal(cards[n - 1]));
  return cards;
}

// viewSection is null if the report has no such section. A drawer follows the first card that leads to it.
function viewSection(id) {
  const view = data.sections.find((s) => s.id === id);
  if (!view) return null;
  const cards = drawCards(view.blocks);
  for (const [key, details] of Map.groupBy(view.details, (detail) => detail.key)) {
    const opener = cards.findIndex((c) => c.querySelector(`a[href^="#${key}="]`));
    cards.splice(opener + 1 || cards.length, 0, drawer(key, id, (name) => {
      const detail = details.find((d) => d.name === name);
      return detail ? [detail.title, drawBlocks(detail.blocks)] : [`No such ${key === 'calls' ? 'tool' : key}`, muted('This report has none of that name.')];
    }));
  }
  return section(id, view.title, view.lead && muted(view.lead), cards, (id === 'whatif' ? drawPlans : drawTips)(view.offers), drawBlocks(view.closing));
}

// viewFacts lists, as [label, value], each row or tip that has a place for which isHere(file, line) holds.
function viewFacts(isHere) {
  const isPlace = (cell) => cell.line > 0 && isHere(cell.file, cell.line);
  const has = (row) => row.cells?.some(isPlace);
  const facts = (label) => (block) => block.rows.filter(has).map((row) => {
    const said = row.cells.flatMap((cell, i) => (cell.text ? [block.columns?.[i].number ? `${block.columns[i].name} ${cell.text}` : cell.text] : []));
    return [row.label || block.heading || label, said.join(' · ').replace(/(· )+·/g, '·'), row];
  });
  const found = data.sections.flatMap((s) => [...s.blocks.flatMap(facts(s.title)), ...s.details.flatMap((d) => d.blocks.flatMap(facts(d.title.split(':')[0])))]);
  return [
    ...found.filter(([, text, row], i) => found.findIndex(([, other, twin]) => other.endsWith(text) && twin.quote === row.quote) === i).map(([label, text, row]) => [label, [text, drawQuote(row)]]),
    ...data.sections.flatMap((s) => s.offers).filter((tip) => tip.blocks.some((block) => block.rows.some(has)))
      .map((tip) => ['In the history', drawBlocks(tip.blocks.filter((block) => block.kind !== 'facts'))]),
  ];
}

// The context chart words a miss as the table of misses does.
data.session?.misses.forEach((words, i) => Object.assign(data.cache.misses[i], words));
const [cacheMissKeys, cacheMissCauses, cacheMissLoss] = ['keys', 'after', 'loss'].map((key) => (miss) => miss[key]);
