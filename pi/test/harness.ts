// Starts real Pi in a home of its own, with the package installed and a scripted model on a loopback port.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";

export const packageDir = dirname(import.meta.dirname);
export const repository = dirname(packageDir);
const cli = join(packageDir, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");

// Each reply is {text} or {tool, args}, with the prompt's size and how much of it was cached.
// The replies are a list, or a function of the request.
export async function scriptedModel(t, replies) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    requests.push(body);
    const reply = typeof replies === "function" ? replies(body) : replies[requests.length - 1];
    const { text, tool, args, prompt = 1000, cached = 0 } = reply ?? { text: "The script has ended." };
    const call = { index: 0, id: `call_${requests.length}`, type: "function", function: { name: tool, arguments: JSON.stringify(args) } };
    const chunks = [
      { choices: [{ index: 0, delta: tool ? { tool_calls: [call] } : { content: text }, finish_reason: tool ? "tool_calls" : "stop" }] },
      { choices: [], usage: { prompt_tokens: prompt, completion_tokens: 100, prompt_tokens_details: { cached_tokens: cached } } },
    ];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("") + "data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return { requests, url: `http://127.0.0.1:${server.address().port}/v1` };
}

// The model costs $10 a million tokens of input, $1 from the cache, and $100 of output.
export async function install(t, model, { source = packageDir, settings = {}, env = {} } = {}) {
  const home = mkdtempSync(join(tmpdir(), "piscope-"));
  t.after(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  const [agent, cwd] = [join(home, ".pi/agent"), join(home, "work")];
  for (const dir of [agent, cwd]) mkdirSync(dir, { recursive: true });
  const models = [{ id: "one", contextWindow: 200000, cost: { input: 10, output: 100, cacheRead: 1, cacheWrite: 0 } }];
  writeFileSync(join(agent, "models.json"), JSON.stringify({ providers: { scripted: { baseUrl: model.url, api: "openai-completions", apiKey: "unused", models } } }));
  writeFileSync(join(agent, "settings.json"), JSON.stringify({ defaultProvider: "scripted", defaultModel: "one", ...settings }));
  const options = { cwd, env: { HOME: home, PATH: `${repository}:${process.env.PATH}`, PI_OFFLINE: "1", ...env } };
  const run = (...args) => {
    const running = promisify(execFile)(process.execPath, [cli, ...args], options);
    running.child.stdin.end();
    return running;
  };
  if (source) await run("install", source);
  return { home, agent, cwd, options, run, rpc: () => rpc(t, options) };
}

function rpc(t, options) {
  const child = spawn(process.execPath, [cli, "--mode", "rpc"], { ...options, stdio: ["pipe", "pipe", "inherit"] });
  const closed = once(child, "close");
  const quit = () => (child.stdin.end(), closed);
  t.after(quit);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const seen = [];
  const send = (command) => child.stdin.write(`${JSON.stringify(command)}\n`);

  // until reads on to the first record that passes a test.
  async function until(test) {
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      seen.push(JSON.parse(line.value));
      if (test(seen.at(-1))) return seen.at(-1);
    }
    throw new Error(`Pi ended after ${JSON.stringify(seen.slice(-3))}`);
  }

  return {
    seen, until, quit,
    prompt: (message) => send({ type: "prompt", message }),
    ask: async (type) => (send({ type }), (await until((r) => r.command === type)).data),
    settled: () => until((r) => r.type === "agent_settled"),
    status: async () => (await until((r) => r.method === "setStatus" && r.statusText)).statusText,
    notice: () => until((r) => r.method === "notify"),
  };
}
