// table draws rows under columns of {title, cell(row), sort(row), number, wide}.
// A column with sort gets a button; the wide one takes the spare room and wraps.
// On a phone, each cell of a row that `wraps` names its column.
// It shows `top` rows, and more on request. The result's setRows(rows) replaces
// them and keeps the reader's order, which also outlives a reload.
function table(columns, rows, { top = 10, sorted = -1, wraps = columns.length > 3 } = {}) {
  const body = h('tbody');
  const more = h('button', { type: 'button', onclick: () => { top += 200; draw(); } });
  const footer = h('div', null, more);
  const heads = columns.map((column, i) => h('th', { scope: 'col', class: column.number && 'number' },
    column.sort ? h('button', { type: 'button', onclick: () => sortBy(i) }, column.title) : column.title));
  heads[sorted]?.setAttribute('aria-sort', 'descending');
  let order = null;
  const name = `sort:${heads.map((head) => head.textContent)}`;

  function sortBy(i) {
    const was = heads[i].getAttribute('aria-sort');
    const descending = was ? was === 'ascending' : Boolean(columns[i].number);
    forThisReport.set(name, [i, descending]);
    sortAs(i, descending);
  }

  function sortAs(i, descending) {
    heads.forEach((head) => head.removeAttribute('aria-sort'));
    heads[i].setAttribute('aria-sort', descending ? 'descending' : 'ascending');
    order = (a, b) => {
      const [x, y] = [columns[i].sort(a), columns[i].sort(b)];
      if (x == null || y == null) return (x == null) - (y == null); // unknown goes last either way
      return (typeof x === 'string' ? x.localeCompare(y) : x - y) * (descending ? -1 : 1);
    };
    setRows(rows);
  }

  function setRows(next) {
    rows = order ? next.toSorted(order) : next;
    draw();
  }

  function draw() {
    body.replaceChildren(...rows.slice(0, top).map((row) => h('tr', null, columns.map((column) => h('td', {
      class: column.number ? 'number' : column.wide && 'wide', 'data-title': typeof column.title === 'string' && column.title,
    }, column.cell(row))))));
    footer.hidden = more.hidden = rows.length <= top;
    more.textContent = `Show more (${fmt.count(rows.length - top)})`;
  }

  const chosen = forThisReport.get(name);
  if (chosen) sortAs(...chosen);
  else draw();
  const frame = h('div', { class: 'scroll', tabindex: 0 }, h('table', { class: wraps && 'wrapping' }, h('thead', null, h('tr', null, heads)), body));
  return Object.assign([frame, footer], { setRows });
}
