// Prints fixtures/pi-figures.json: what Pi itself computes for each fixture.
//
//   node tools/demo/pi-figures.mjs PI_PACKAGE_DIR > fixtures/pi-figures.json
//
// PI_PACKAGE_DIR is an installed @earendil-works/pi-coding-agent.
import { cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";

if (process.argv.length !== 3) {
  console.error("usage: node tools/demo/pi-figures.mjs PI_PACKAGE_DIR");
  process.exit(2);
}

// Pi writes to the sessions it opens and reads the user's settings, so it gets copies and an empty home.
const home = mkdtempSync(join(tmpdir(), "pi-figures-"));
process.on("exit", () => rmSync(home, { recursive: true }));
const copies = join(home, "fixtures");
cpSync("fixtures", copies, { recursive: true });
process.env.HOME = process.env.PI_CODING_AGENT_DIR = home;
process.env.PI_OFFLINE = "1";

const fromPi = (file) => import(pathToFileURL(resolve(process.argv[2], "dist", file)));
const pi = await fromPi("index.js");
const { computeCacheWaste } = await fromPi("core/cache-stats.js");
const modelRuntime = await pi.ModelRuntime.create({ modelsPath: null });

async function figures(file) {
  const sessionManager = pi.SessionManager.open(file);
  const entries = sessionManager.getEntries().length;
  const waste = computeCacheWaste(sessionManager.getEntries(), modelRuntime);
  // Pi gives a context size only when it has a model. Which one does not affect the tokens.
  const model = modelRuntime.getModel("anthropic", "claude-sonnet-4-6");
  const { session } = await pi.createAgentSession({ cwd: home, agentDir: home, sessionManager, modelRuntime, model });
  const s = session.getSessionStats();
  session.dispose();
  return {
    sessionId: s.sessionId,
    entries,
    userMessages: s.userMessages,
    assistantMessages: s.assistantMessages,
    toolCalls: s.toolCalls,
    toolResults: s.toolResults,
    totalMessages: s.totalMessages,
    tokens: s.tokens,
    cost: s.cost,
    contextTokens: s.contextUsage.tokens,
    cacheMisses: waste.missCount,
    missedTokens: waste.missedTokens,
    missedCost: waste.missedCost,
  };
}

const files = {};
for (const name of readdirSync(copies, { recursive: true }).map((n) => n.replaceAll(sep, "/")).sort()) {
  // Pi's totals throw on the damaged file's reply without usage, and brief.jsonl is only for goldens.
  const skipped = name === "odd/damaged.jsonl" || name === "brief.jsonl";
  if (name.endsWith(".jsonl") && !skipped) files[name] = await figures(join(copies, name));
}
console.log(JSON.stringify({ piVersion: pi.VERSION, files }, null, 2));
