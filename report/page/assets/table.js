// chosenSorts reads sort=Tool9.2.down_Source5.0.up: for each table its name, a column and a direction.
const chosenSorts = () => (address.get('sort')?.split('_') ?? []).map((sort) => sort.split('.'));
address.keep('sort', () => document.querySelectorAll('.scroll').forEach((frame) => frame.resort?.()));

// table draws rows under columns of {title, cell(row), sort(row), number, wide, spare}.
// A column with sort gets a button; the wide one takes the free room and wraps; a narrow page omits a spare one.
// On a phone, each cell of a row that `wraps` names its column.
// It shows `top` rows, and more on request. The result's setRows(rows) replaces
// them and keeps the reader's order, which the address holds.
function table(columns, rows, { top = 10, sorted = -1, total, wraps = columns.length > 3 } = {}) {
  const body = h('tbody');
  const look = (column) => ['number', 'wide', 'spare'].filter((name) => column[name]).join(' ');
  const line = (row) => h('tr', null, columns.map((column) => h('td', { class: look(column), 'data-title': typeof column.title === 'string' && column.title }, column.cell(row))));
  const more = h('button', { type: 'button', onclick: showMore });
  const footer = h('div', null, more);
  const heads = columns.map((column, i) => h('th', { scope: 'col', class: look(column) },
    column.sort ? h('button', { type: 'button', onclick: () => sortBy(i) }, column.title) : column.title));
  let order, shown;
  const name = heads[0].textContent.replace(/\W/g, '') + columns.length;

  // The button may go, so the focus moves on to the first new row.
  function showMore() {
    const first = top;
    top += 200;
    draw();
    if (body.rows[first]) fill(body.rows[first], { tabindex: -1 }, []).focus({ preventScroll: true });
  }

  function sortBy(i) {
    const was = heads[i].getAttribute('aria-sort');
    const descending = was ? was === 'ascending' : Boolean(columns[i].number);
    address.set('sort', [...chosenSorts().filter(([other]) => other !== name), [name, i, descending ? 'down' : 'up']].map((sort) => sort.join('.')).join('_'));
  }

  function resort() {
    const [, i, direction] = chosenSorts().find(([other, i]) => other === name && columns[i]?.sort) ?? [];
    if (shown === `${i}${direction}`) return;
    shown = `${i}${direction}`;
    const descending = direction !== 'up';
    heads.forEach((head) => head.removeAttribute('aria-sort'));
    heads[i ?? sorted]?.setAttribute('aria-sort', descending ? 'descending' : 'ascending');
    order = i && ((a, b) => {
      const [x, y] = [columns[i].sort(a), columns[i].sort(b)];
      if (x == null || y == null) return (x == null) - (y == null); // unknown goes last either way
      return (typeof x === 'string' ? x.localeCompare(y) : x - y) * (descending ? -1 : 1);
    });
    draw();
  }

  function setRows(next) {
    rows = next;
    draw();
  }

  function draw() {
    body.replaceChildren(...(order ? rows.toSorted(order) : rows).slice(0, top).map(line));
    footer.hidden = more.hidden = rows.length <= top;
    more.textContent = `Show more (${fmt.count(rows.length - top)})`;
  }

  const frame = h('div', { class: 'scroll', tabindex: 0 }, h('table', { class: wraps && 'wrapping' }, h('thead', null, h('tr', null, heads)), body, total && h('tfoot', null, line(total))));
  frame.resort = resort;
  resort();
  return Object.assign([frame, footer], { setRows });
}
