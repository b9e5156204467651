// Pastes each kind of step that whatif prints into real Pi, and looks at what Pi then sends.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { describe, test } from "node:test";
import { promisify } from "node:util";
import { install, repository, scriptedModel } from "./harness.ts";

const exec = promisify(execFile);

function write(file, text) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

function merge(file, top) {
  const over = (base, value) => value?.constructor !== Object ? value
    : { ...base, ...Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, over(base?.[key], inner)])) };
  write(file, JSON.stringify(over(existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {}, top)));
}

async function start(t, settings = {}) {
  let script = [];
  const model = await scriptedModel(t, (request) => isSummary(request) ? { text: "A summary." } : script.shift());
  const home = await install(t, model, { source: null, settings });
  home.options.env.TMPDIR = home.home;
  const piscope = async (...args) => (await exec(join(repository, "piscope"), args, home.options)).stdout;
  const whatif = async (...args) => JSON.parse(await piscope("whatif", "--json", ...args));

  // talk runs one prompt in a new session, and returns the requests that Pi made for it.
  async function talk(...replies) {
    script = replies;
    await home.run("-p", "Go");
    return model.requests.splice(0);
  }

  // The terminal shows steps only for a change that saves. They are then pasted from there, indented as they are.
  async function paste(...args) {
    const [{ steps, saving }, terminal] = await Promise.all([whatif(...args), piscope("whatif", ...args)]);
    assert.notEqual(steps.length, 0);
    for (const step of steps) {
      const text = saving > 0 ? step.text.replace(/^(?=.)/gm, "  ") : step.text;
      assert.ok(saving <= 0 || terminal.includes(text), terminal);
      const file = step.file ? resolve(home.cwd, step.file) : join(home.agent, step.where);
      if (step.where === "shell") {
        const { stdout } = await exec("/bin/sh", ["-c", `${text}\n"$0" -p 'JSON.stringify(process.env)'`, process.execPath], home.options);
        home.options.env = JSON.parse(stdout);
      } else if (file.endsWith(".json")) merge(file, JSON.parse(text));
      else write(file, text);
    }
  }

  return { ...home, model, piscope, whatif, talk, paste };
}

const isSummary = (request) => !request.tools?.length;
const read = (path, prompt, more) => ({ tool: "read", args: { path, ...more }, prompt });
const bash = (command) => ({ tool: "bash", args: { command } });
const done = (prompt) => ({ text: "Done.", prompt });
const numbered = (count) => Array.from({ length: count }, (_, i) => `line ${i + 1}`.padEnd(39, ".")).join("\n"); // 10 tokens a line

describe("a pasted step", { concurrency: 2, timeout: 300_000 }, () => {
  test("sets a threshold that outlasts a change of the window, and leaves replies their room", async (t) => {
    const pi = await start(t, { defaultProvider: "deepseek", defaultModel: "deepseek-v4-pro" });
    merge(join(pi.agent, "models.json"), { providers: { deepseek: { baseUrl: pi.model.url, apiKey: "unused" } } });
    write(join(pi.cwd, "big.txt"), numbered(1000));
    // Pi adds a result's 10,000 tokens to the last prompt, so only the sixth read passes 80,000.
    const work = () => pi.talk(...[19, 29, 39, 49, 69, 71].map((k) => read("big.txt", k * 1000)), done(30_000));
    const firstSummary = (requests) => requests.findIndex(isSummary);
    const before = await work();
    assert.equal(firstSummary(before), -1);

    await pi.paste("--compact-at", "80k");
    const after = await work();
    assert.equal(firstSummary(after), 6);
    assert.equal(after[5].max_tokens, before[5].max_tokens);
    assert.deepEqual((await pi.whatif("--compact-at", "80k")).steps, []);

    // A newer catalog halves the window.
    const halved = {
      id: "deepseek-v4-pro", name: "Pro", provider: "deepseek", api: "openai-completions", baseUrl: pi.model.url, type: "chat", reasoning: false,
      input: ["text"], cost: { input: 1, output: 4, cacheRead: 0.1, cacheWrite: 0 }, contextWindow: 500_000, maxTokens: 384_000,
    };
    merge(join(pi.agent, "models-store.json"), { deepseek: { models: [halved], lastModified: Date.UTC(2100), checkedAt: Date.now() } });
    assert.equal(firstSummary(await work()), 6);

    // The reserve alone would now compact as soon as there is anything to summarise.
    merge(join(pi.agent, "models.json"), { providers: { deepseek: { modelOverrides: undefined } } });
    assert.ok((await work()).slice(0, 5).some(isSummary));
    const { findings } = JSON.parse(await pi.piscope("doctor", "--json"));
    assert.equal(findings.find((f) => f.check === "threshold").level, "warn");
  });

  test("keeps fewer recent tokens, over the model's own setting", async (t) => {
    const pi = await start(t, { compaction: { modelOverrides: { "scripted/one": { keepRecentTokens: 25_000 } } } });
    write(join(pi.cwd, "big.txt"), numbered(1000));
    const resultsKept = async () => {
      const requests = await pi.talk(...[20, 30, 40, 50, 190].map((k) => read("big.txt", k * 1000)), done(30_000));
      return requests.at(-1).messages.filter((m) => m.role === "tool").length;
    };
    assert.equal(await resultsKept(), 2);
    await pi.paste("--keep-recent", "12k");
    assert.equal(await resultsKept(), 1);
  });

  test("changes the model and the cache's lifetime, and turns servers off where they are defined", async (t) => {
    const pi = await start(t, { defaultProjectTrust: "always" });
    const cost = { input: 1, output: 10, cacheRead: 0.1, cacheWrite: 0 };
    merge(join(pi.agent, "models.json"), { providers: { other: { baseUrl: pi.model.url, api: "openai-completions", apiKey: "unused", models: [{ id: "two", cost }] } } });
    const server = { command: process.execPath, args: [join(import.meta.dirname, "server.ts")], exposure: "direct" };
    merge(join(pi.agent, "mcp.json"), { mcpServers: { "issue-tracker": server, kept: server } });
    merge(join(pi.cwd, ".pi/mcp.json"), { mcpServers: { "team-wiki": server } });
    const sent = async () => {
      const [{ model, prompt_cache_retention: retention, tools }] = await pi.talk(done(5000));
      return [model, retention, ...tools.map((tool) => tool.function.name).filter((name) => name.startsWith("mcp__")).sort()];
    };
    assert.deepEqual(await sent(), ["one", undefined, "mcp__issue_tracker__find", "mcp__kept__find", "mcp__team_wiki__find"]);
    await pi.paste("--use-model", "other/two", "--cache", "long", "--without", "mcp:issue_tracker", "--without", "mcp:team_wiki");
    assert.deepEqual(await sent(), ["two", "24h", "mcp__kept__find"]);
    await pi.paste("--cache", "short");
    assert.deepEqual(await sent(), ["two", undefined, "mcp__kept__find"]);
  });

  test("turns warming on", async (t) => {
    const pi = await start(t, { cacheWarming: "off" });
    // A cache that lasts 12 seconds is refreshed after two.
    merge(join(pi.agent, "models.json"), { providers: { scripted: { modelOverrides: { one: { promptCache: { short: 12 } } } } } });
    const refreshes = async () => (await pi.talk({ ...bash("sleep 3.5"), prompt: 100_000 }, done(100_200), done(100_200)))
      .filter((request) => (request.max_completion_tokens ?? request.max_tokens) === 1).length;
    assert.equal(await refreshes(), 0);
    await pi.paste("--warming", "streaming");
    assert.ok(await refreshes() > 0);
  });

  test("cuts results, and tells the truth about each cut", async (t) => {
    const pi = await start(t);
    const [long, skill] = [numbered(3000), numbered(300)];
    write(join(pi.cwd, "long.txt"), long);
    write(join(pi.cwd, "deploy/SKILL.md"), skill);
    await pi.talk(read("long.txt", 2000), done(15_000));
    await pi.paste("--cap-results", "1k"); // 4,000 characters, or 100 lines
    const requests = await pi.talk(
      read("long.txt"), read("long.txt", 1000, { offset: 101, limit: 500 }), read("long.txt", 1000, { limit: 100 }), read("deploy/SKILL.md"),
      bash("head -n 300 long.txt; exit 3"), bash("head -n 300 long.txt"), bash("cat long.txt"), done());
    const [first, second, fitting, wholeSkill, failure, output, huge] = requests.at(-1).messages.filter((m) => m.role === "tool").map((m) => m.content);
    const lines = (from, to) => long.split("\n").slice(from - 1, to).join("\n");

    assert.equal(first.replace(/\d+ characters/, "N"), `${lines(1, 100)}\n\n[Showing lines 1-100; N cut. Use offset=101 to continue.]`);
    assert.equal(second, `${lines(101, 200)}\n\n[Showing lines 101-200; 16000 characters cut. Use offset=201 to continue.]`);
    assert.equal(fitting, `${lines(1, 100)}\n\n[2900 more lines in file. Use offset=101 to continue.]`);
    assert.equal(wholeSkill, skill);
    assert.ok(failure.startsWith(lines(1, 300)) && failure.endsWith("code 3"));

    const [, file] = /^\[8000 characters cut\. To see them, read (.*) with offset=51\.\]$/m.exec(output);
    assert.ok(output.startsWith(lines(1, 50)) && output.includes(lines(251, 300)) && output.length < 4200);
    assert.equal(readFileSync(file, "utf8"), `${lines(1, 300)}\n`);
    assert.equal((statSync(file).mode | statSync(dirname(file)).mode) & 0o077, 0);

    assert.doesNotMatch(huge, /Showing/);
    assert.equal(readFileSync(/Full output: (.*)\]/.exec(huge)[1], "utf8"), long);
  });
});
