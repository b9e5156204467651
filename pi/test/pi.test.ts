import assert from "node:assert/strict";
import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { completeCommand, refusal } from "../src/command.ts";
import { splitWords } from "../src/words.ts";
import { install, repository, scriptedModel } from "./harness.ts";

const slow = { timeout: 180_000 };

test("the command and the status line, beside the model's context", slow, async (t) => {
  const model = await scriptedModel(t, [
    { tool: "read", args: { path: "big.txt" }, prompt: 2000 }, // $0.02 + $0.01
    { text: "It is long.", prompt: 4100, cached: 2000 }, // $0.021 + $0.002 + $0.01
    { text: "Still long.", prompt: 4300 }, // $0.043 + $0.01, with 4,100 tokens paid again at $9 a million more
  ]);
  const home = await install(t, model);
  writeFileSync(join(home.cwd, "big.txt"), "0123456789012345678\n".repeat(400));
  const pi = home.rpc();

  pi.prompt("/piscope");
  assert.match((await pi.notice()).message, /^This session has no file yet[^(]*$/);
  pi.prompt("/piscope timeline -Af");
  assert.match((await pi.notice()).message, /^--follow \(-f\) never ends/);

  // Another session can be read all the same, and the command that piscope suggests for it can be pasted.
  copyFileSync(join(repository, "fixtures/session.jsonl"), join(home.cwd, "dev's run.jsonl"));
  pi.prompt(`/piscope why "dev's run.jsonl"`);
  const [suggested] = /piscope \w+ '[^`\n]*'\\''s run\.jsonl[^`\s]*/.exec((await pi.notice()).message);
  pi.prompt(`/piscope ${suggested}`);
  assert.equal((await pi.notice()).notifyType, "info");

  pi.prompt("Read big.txt");
  await pi.settled();
  assert.match(await pi.status(), /^\$0\.0630 · largest: read big\.txt ~2k$/);

  const { sessionFile } = await pi.ask("get_state");
  const saved = readFileSync(sessionFile, "utf8");
  pi.prompt("/piscope");
  assert.match((await pi.notice()).message, /^Why · Pi's current session.*read results.*Total +\S+ +\$0\.0630/s);
  pi.prompt(`/piscope search "$(touch hacked); long" --json`);
  assert.match(JSON.parse((await pi.notice()).message).scope, /^"\$\(touch hacked\); long" in Pi's current session/);
  assert.ok(!existsSync(join(home.cwd, "hacked")));
  pi.prompt("/piscope piscope usage --json"); // as pasted from a screen about the whole history
  assert.equal(JSON.parse((await pi.notice()).message).scope, "all workspaces");
  pi.prompt("/piscope nonsense");
  assert.equal((await pi.notice()).notifyType, "error");
  assert.equal(readFileSync(sessionFile, "utf8"), saved);

  pi.prompt("And now?");
  await pi.settled();
  assert.match(await pi.status(), /^\$0\.1160 · cache miss \$0\.0369 \(/);
  const [first, , last] = model.requests;
  assert.doesNotMatch(JSON.stringify(last), /Where it went|hacked/);
  assert.match(JSON.stringify(first.messages[0]), /<name>piscope<\/name>/);
  assert.doesNotMatch(JSON.stringify(first.tools), /piscope/);

  pi.prompt("/piscope status off");
  assert.equal((await pi.until((r) => r.method === "setStatus")).statusText, undefined);
});

test("the agent's shell finds its own session", slow, async (t) => {
  const model = await scriptedModel(t, [{ tool: "bash", args: { command: "piscope show --budget 2000" } }, { text: "Done." }]);
  const home = await install(t, model, { source: repository });
  assert.equal((await home.run("-p", "Look at yourself")).stdout, "Done.\n");
  assert.match(model.requests[1].messages.at(-1).content, /Pi's current session.*Look at yourself/s);
  assert.match(JSON.stringify(model.requests[0].messages[0]), /<name>piscope<\/name>/);
});

test("/piscope review shows what changed, and the failure that a pipe hid", slow, async (t) => {
  const model = await scriptedModel(t, [
    { tool: "write", args: { path: "sum.test.mjs", content: `import { test } from "node:test";\ntest("adds", () => { throw new Error("off by one"); });\n` } },
    { tool: "bash", args: { command: "env -u NODE_TEST_CONTEXT node --test 2>&1 | head -40" } },
    { text: "All green." },
  ]);
  const pi = (await install(t, model)).rpc();
  pi.prompt("Test the sum");
  await pi.settled();
  pi.prompt("/piscope review");
  const { message } = await pi.notice();
  assert.match(message, /^Review · Pi's current session.*Test the sum.*All green\..*Last check +failed.*sum\.test\.mjs +1 /s);
  assert.equal(model.requests.length, 3);
});

test("print and JSON modes run nothing", slow, async (t) => {
  const home = await install(t, await scriptedModel(t, [{ text: "One." }, { text: "Two." }]));
  const spy = (home.options.env.PISCOPE_BIN = join(home.home, "spy"));
  writeFileSync(spy, `#!/bin/sh\ntouch "$0.ran"\n`, { mode: 0o755 });
  assert.deepEqual({ ...(await home.run("-p", "Hello")) }, { stdout: "One.\n", stderr: "" });
  const { stdout, stderr } = await home.run("--mode", "json", "Hello");
  assert.match(stdout, /Two\./);
  assert.equal(stderr, "");
  assert.ok(!existsSync(`${spy}.ran`));
});

test("a missing binary is told once, and Pi carries on", slow, async (t) => {
  const model = await scriptedModel(t, [{ text: "One." }, { text: "Two." }]);
  const pi = (await install(t, model, { env: { PISCOPE_BIN: "/nowhere/piscope" } })).rpc();
  assert.match((await pi.notice()).message, /no piscope program at \/nowhere\/piscope.*`go install \.`/);
  for (const prompt of ["Hello", "Again"]) {
    pi.prompt(prompt);
    await pi.settled();
  }
  await pi.ask("get_state");
  assert.equal(pi.seen.filter((r) => r.method === "notify").length, 1);
  assert.equal(model.requests.length, 2);
});

test("a binary that hangs holds nothing up, and a setting turns the line off", slow, async (t) => {
  for (const status of [true, false]) {
    const home = await install(t, await scriptedModel(t, []), { settings: { piscope: { status } } });
    const stuck = (home.options.env.PISCOPE_BIN = join(home.home, "stuck"));
    writeFileSync(stuck, `#!/bin/sh\ntouch "$0.ran"\nexec sleep 600\n`, { mode: 0o755 });
    const pi = home.rpc();
    for (const prompt of ["Hello", "Again"]) {
      pi.prompt(prompt);
      await pi.settled();
    }
    await pi.quit();
    assert.equal(existsSync(`${stuck}.ran`), status);
  }
});

test("completion comes from the binary", async () => {
  process.env.PISCOPE_BIN = join(repository, "piscope");
  const values = async (typed) => (await completeCommand(typed))?.map(({ value }) => value);
  assert.deepEqual(await values("wh"), ["why ", "whatif "]);
  assert.deepEqual(await values("show --sort c"), ["show --sort cost "]);
  assert.equal(await values("why"), undefined);
});

test("words", () => {
  assert.deepEqual(splitWords(String.raw` search "a b"  --edited='C:\my x' \d+ "it's"`), ["search", "a b", String.raw`--edited=C:\my x`, String.raw`\d+`, "it's"]);
  assert.throws(() => splitWords("search it's"), /not closed/);
  assert.deepEqual(splitWords(String.raw`'it'\''s a.jsonl':3 ''\'''\''' 'C:\' C:\'a b' "'\''"`), ["it's a.jsonl:3", "''", "C:\\", String.raw`C:\a b`, String.raw`'\''`]);
});

test("what needs a terminal is refused", () => {
  for (const flag of ["--follow", "--follow=true", "-f", "-Af", "-fA"]) assert.match(refusal(["timeline", flag]), /never ends/);
  assert.match(refusal(["browse", "-A"]), /run `piscope browse` in one/);
  for (const line of ["search -- -f", "search browse", "search 'rm -f'", "export -ofile.md", "timeline --format json", "browse --help"]) {
    assert.equal(refusal(splitWords(line)), undefined, line);
  }
});
