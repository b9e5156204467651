// The plans of whatif. Their words and figures arrive as the terminal prints them. #plan=2 opens one.

function planTable([heads, ...rows]) {
  return h('div', { class: 'spend-figures' }, table(heads.map((title, i) => ({ title, number: i > 0, cell: (row) => row[i] })), heads[0] === 'Week of' ? rows.toReversed() : rows, { top: 6 }));
}

function planCard(plan, i) {
  const { period } = data.history.plans;
  const top = plan.topSession && sessionAt(plan.topSession.file);
  return h('details', { class: 'card plan', id: `plan-${i + 1}` },
    h('summary', null, h('span', { class: 'advice-rank' }, i + 1), h('strong', { class: 'good' }, plan.saves), h('span', { class: 'muted' }, ` to save${period} (${plan.share}) `),
      h('span', { class: 'plan-title' }, plan.title[0].toUpperCase() + plan.title.slice(1), h('span', { class: 'muted' }, ` · gives up: ${plan.givesUp}`))),
    h('div', { class: 'plan-body' },
      period !== '' && h('h3', null, 'On the whole history'),
      factList([...plan.facts, top && ['Top session', [`${fmt.percent(plan.topSession.share)} of the saving is in `, historySessionLink(top)]]]),
      (plan.notes ?? []).map((note) => h('p', { class: 'notice caution' }, note)),
      h('div', { class: 'columns' }, plan.tables.map(planTable)),
      (plan.steps ?? []).map(([heading, text]) => [h('h3', null, heading), commandBox(text)]),
      plan.curve?.length > 0 && [h('h3', null, `Each threshold alone${period}`), planTable(plan.curve)],
      h('h3', null, 'To replay it'), commandBox(plan.command)));
}

function plansSection() {
  const { list, verdict, notes, assumptions, notReplayed } = data.history.plans;
  if (!hasSpend(data.stats)) return null;
  const cards = (list ?? []).map(planCard);
  cards.forEach((plan, i) => plan.firstChild.addEventListener('click', () => address.note(plan.open ? {} : { plan: i + 1 })));
  address.on('plan', (n) => cards[n - 1] && !cards[n - 1].open && reveal(cards[n - 1]));
  return section('whatif', 'What if',
    muted(`Each request, replayed under other settings. A plan’s saving counts its changes together. ${assumptions}`),
    cards.length > 0 ? cards : card(null, [verdict, ...notes ?? []].map((text) => h('p', null, text))),
    notReplayed?.length > 0 && muted(`Not replayed: ${notReplayed.join('; ')}.`));
}
