// Formats match the terminal's. Each gives '?' for what was not recorded.
const orUnknown = (format) => (value) => (value == null ? '?' : format(value));
// orNegative gives a format of sizes a sign.
const orNegative = (format) => orUnknown((n) => (n < 0 ? `-${format(-n)}` : format(n)));
const fmt = {
  count: orUnknown((n) => n.toLocaleString('en-US')),
  change: orUnknown((n) => (n > 0 ? '+' : '') + fmt.count(n)),
  tokens: orNegative((n) => {
    const [unit, size] = n < 1000 ? ['', 1] : n < 999950 ? ['k', 1e3] : n < 999950e3 ? ['m', 1e6] : ['b', 1e9];
    return Number((n / size).toFixed(unit ? 1 : 0)) + unit;
  }),
  cost: orNegative((dollars) => {
    if (dollars === 0) return '$0';
    if (dollars < 0.0001) return '<$0.0001';
    return fmt.dollars(dollars, dollars < 0.99995 ? 4 : 2);
  }),
  // dollars has fixed places, as on an axis. toFixed rounds, since toLocaleString is slow and takes 1.005 for a tie.
  dollars: (n, places) => (n < 0 ? '-$' : '$') + Math.abs(n).toFixed(places).replace(/^\d{4,}/, (whole) => fmt.count(Number(whole))),
  // spend is the cost of anything that has tokens, which is unknown if none had a price.
  spend: orUnknown((s) => (s.cost === 0 && s.unpricedTokens > 0 ? '?' : fmt.cost(s.cost))),
  percent: orNegative((rate) => (rate > 0 && rate < 0.0005 ? '<0.1' : (rate * 100).toFixed(1)) + '%'),
  bytes: orUnknown((n) => (n < 1024 ? `${n} B` : n < 2 ** 20 ? `${(n / 1024).toFixed(1)} KiB` : `${(n / 2 ** 20).toFixed(1)} MiB`)),
  duration: orNegative((ms) => {
    if (ms < 999.5) return `${Math.round(ms)}ms`;
    if (ms < 59950) return `${(ms / 1000).toFixed(1)}s`;
    const s = Math.round(ms / 1000);
    const pad = (n) => String(Math.floor(n)).padStart(2, '0');
    if (s < 3600) return `${Math.floor(s / 60)}m ${pad(s % 60)}s`;
    const [minutes, hours] = [Math.round(ms / 60e3), Math.round(ms / 3600e3)];
    if (minutes < 24 * 60) return `${Math.floor(minutes / 60)}h ${pad(minutes % 60)}m`;
    return `${Math.floor(hours / 24)}d ${hours % 24}h`;
  }),
  time: orUnknown((ms) => wallClock(ms).slice(0, 16)),
  clock: orUnknown((ms) => `${wallClock(ms).slice(11, 19)}.${String(Math.floor(ms % 1000)).padStart(3, '0')}`),
  plural: (n, one, many = one + 's') => `${fmt.count(n)} ${n === 1 ? one : many}`,
};
