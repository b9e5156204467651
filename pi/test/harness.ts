// Starts real Pi in a home of its own, with the package installed and a scripted model on a loopback port.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import type { TestContext } from "node:test";
import { promisify } from "node:util";

export const packageDir = dirname(import.meta.dirname);
export const repository = dirname(packageDir);
const cli = join(packageDir, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");

/** Text or a call, with the prompt's size in tokens and how much of it was cached. */
interface Reply { text?: string; tool?: string; args?: object; prompt?: number; cached?: number }
interface ModelRequest { messages: unknown[] }

/** A line that Pi prints in RPC mode. */
interface RpcRecord { type: string; command?: string; data?: unknown; method?: string; statusText?: string; message?: string }

interface Setup { source?: string | null; settings?: object; env?: Record<string, string> }

export async function scriptedModel(t: TestContext, replies: Reply[] | ((request: ModelRequest) => Reply | undefined)) {
  const requests: ModelRequest[] = [];
  const server = createServer((request, response) => void json(request).then((sent) => {
    const body = sent as ModelRequest;
    requests.push(body);
    const reply = typeof replies === "function" ? replies(body) : replies[requests.length - 1];
    const { text, tool, args, prompt = 1000, cached = 0 } = reply ?? { text: "The script has ended." };
    const call = { index: 0, id: `call_${String(requests.length)}`, type: "function", function: { name: tool, arguments: JSON.stringify(args) } };
    const chunks = [
      { choices: [{ index: 0, delta: tool ? { tool_calls: [call] } : { content: text }, finish_reason: tool ? "tool_calls" : "stop" }] },
      { choices: [], usage: { prompt_tokens: prompt, completion_tokens: 100, prompt_tokens_details: { cached_tokens: cached } } },
    ];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("") + "data: [DONE]\n\n");
  }));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return { requests, url: `http://127.0.0.1:${String((server.address() as AddressInfo).port)}/v1` };
}

// The model costs $10 a million tokens of input, $1 from the cache, and $100 of output.
export async function install(t: TestContext, model: { url: string }, { source = packageDir, settings = {}, env = {} }: Setup = {}) {
  const home = mkdtempSync(join(tmpdir(), "piscope-"));
  t.after(() => { rmSync(home, { recursive: true, force: true, maxRetries: 5 }); });
  const [agent, cwd] = [join(home, ".pi/agent"), join(home, "work")];
  for (const dir of [agent, cwd]) mkdirSync(dir, { recursive: true });
  const models = [{ id: "one", contextWindow: 200000, cost: { input: 10, output: 100, cacheRead: 1, cacheWrite: 0 } }];
  writeFileSync(join(agent, "models.json"), JSON.stringify({ providers: { scripted: { baseUrl: model.url, api: "openai-completions", apiKey: "unused", models } } }));
  writeFileSync(join(agent, "settings.json"), JSON.stringify({ defaultProvider: "scripted", defaultModel: "one", ...settings }));
  const options = { cwd, env: { HOME: home, PATH: `${repository}:${process.env.PATH ?? ""}`, PI_OFFLINE: "1", ...env } };
  const run = (...args: string[]) => {
    const running = promisify(execFile)(process.execPath, [cli, ...args], options);
    running.child.stdin?.end();
    return running;
  };
  if (source) await run("install", source);
  return { home, agent, cwd, options, run, rpc: () => rpc(t, options) };
}

function rpc(t: TestContext, options: { cwd: string; env: NodeJS.ProcessEnv }) {
  const child = spawn(process.execPath, [cli, "--mode", "rpc"], { ...options, stdio: ["pipe", "pipe", "inherit"] });
  const closed = once(child, "close");
  const quit = () => (child.stdin.end(), closed);
  t.after(quit);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const seen: RpcRecord[] = [];
  const send = (command: object) => child.stdin.write(`${JSON.stringify(command)}\n`);

  // until reads on to the first record that passes a test.
  async function until(test: (record: RpcRecord) => unknown): Promise<RpcRecord> {
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const record = JSON.parse(line.value) as RpcRecord;
      seen.push(record);
      if (test(record)) return record;
    }
    throw new Error(`Pi ended after ${JSON.stringify(seen.slice(-3))}`);
  }

  return {
    seen, until, quit,
    prompt: (message: string) => send({ type: "prompt", message }),
    ask: async (type: string) => (send({ type }), (await until((r) => r.command === type)).data),
    settled: () => until((r) => r.type === "agent_settled"),
    status: async () => (await until((r) => r.method === "setStatus" && r.statusText)).statusText,
    notice: () => until((r) => r.method === "notify"),
  };
}
