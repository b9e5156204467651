// Publishes the packages that `make test-pi` wrote, and uses them as someone with only Node would.

import assert from "node:assert/strict";
import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { test, type TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";
import { install, repository, scriptedModel } from "./harness.ts";
import { startRegistry } from "./registry.ts";

const platform = `${process.platform}-${process.arch}`;
const session = join(repository, "fixtures/session.jsonl");

/** Makes a folder that holds the only programs on the PATH. Go and piscope are not among them. */
function barePath(dir: string): string {
  mkdirSync(dir);
  const folders = [dirname(process.execPath), ...(process.env.PATH ?? "").split(delimiter)];
  for (const name of ["node", "npm", "npx", "sh", "bash", "cat", "head", "dirname", "tmux"]) {
    const { stdout } = spawnSync("/bin/sh", ["-c", `command -v ${name}`], { env: { PATH: folders.join(delimiter) }, encoding: "utf8" });
    if (stdout) symlinkSync(stdout.trim(), join(dir, name));
  }
  return dir;
}

type Env = Record<string, string> & { HOME: string };

function shell(script: string, env: Env): Promise<{ status: unknown; stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    execFile("bash", ["--norc", "-c", script], { cwd: env.HOME, env }, (error, stdout, stderr) => {
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr });
    }).stdin?.end();
  });
}

async function output(script: string, env: Env): Promise<string> {
  const { status, stdout, stderr } = await shell(script, env);
  assert.equal(status, 0, `${script}: ${stderr}`);
  return stdout;
}

await test("the npm packages", { timeout: 600_000 }, async (t) => {
  const root = mkdtempSync(join(tmpdir(), "piscope-npm-"));
  t.after(() => { rmSync(root, { recursive: true, force: true }); });
  const registry = await startRegistry(t);
  const npm = { PATH: barePath(join(root, "path")), npm_config_userconfig: join(root, "npmrc") };
  writeFileSync(npm.npm_config_userconfig, registry.npmrc);
  const newUser = (): Env => ({ ...npm, HOME: mkdtempSync(join(root, "home ")), SESSION: session, REPOSITORY: repository });

  // A second platform's package, for npm to pass over.
  const packages = join(root, "packages");
  cpSync(join(repository, "bin/npm"), packages, { recursive: true });
  mkdirSync(join(packages, "piscope-win32-x64"));
  writeFileSync(join(packages, "piscope-win32-x64/package.json"), JSON.stringify({ name: "piscope-win32-x64", version: "1.2.3", os: ["win32"], cpu: ["x64"] }));
  const manifest = join(packages, "piscope/package.json");
  writeFileSync(manifest, readFileSync(manifest, "utf8").replace('"optionalDependencies": {', '$& "piscope-win32-x64": "1.2.3",'));

  await t.test("are published once, binaries first", async () => {
    const publish = `"$REPOSITORY/.ci/publish" ../packages`;
    assert.match(await output(`${publish} && ${publish}`, newUser()), /^piscope@1\.2\.3 is already published$/m);
    assert.deepEqual(registry.published, [`piscope-${platform}`, "piscope-win32-x64", "piscope"]);
  });

  const user = newUser();
  await t.test("npx runs piscope, and fetches only this platform's binary", async () => {
    assert.match(await output("! command -v go piscope && npx --yes piscope --version", user), /v1\.2\.3\n$/);
    assert.deepEqual(registry.downloaded.toSorted(), ["piscope-1.2.3.tgz", `piscope-${platform}-1.2.3.tgz`]);
  });

  const cache = join(user.HOME, ".npm/_npx");
  const modules = join(cache, readdirSync(cache)[0] ?? "", "node_modules");
  const installed = { ...user, PATH: `${modules}/.bin${delimiter}${npm.PATH}` };
  await t.test("the launcher gives way to the binary", (t) => testLauncher(t, installed));
  const withoutExec = { ...installed, NODE_OPTIONS: "--import=data:text/javascript,process.execve=undefined" };
  await t.test("the launcher runs the binary as a child, in an older Node", (t) => testLauncher(t, withoutExec));

  await t.test("the launcher says what is missing", async () => {
    const fails = async (env: Env, status: number, message: RegExp) => {
      const run = await shell("piscope", env);
      assert.deepEqual([run.status, run.stdout], [status, ""]);
      assert.match(run.stderr, message);
    };
    chmodSync(join(modules, `piscope-${platform}/bin/piscope`), 0o644);
    await fails(installed, 126, /^piscope: .* is not executable; .*\n$/);
    rmSync(join(modules, `piscope-${platform}`), { recursive: true });
    await fails(installed, 127, new RegExp(`^piscope: the package piscope-${platform}, .*--include=optional.*\n$`));
    const other = "--import=data:text/javascript,Object.defineProperty(process,'arch',{value:'s390x'})";
    await fails({ ...installed, NODE_OPTIONS: other }, 127, /^piscope: this package has no binary for \w+-s390x, only for win32-x64, .*\n$/);
  });

  await t.test("Pi installs the command, the status line and the skill", async (t) => {
    const model = await scriptedModel(t, [{ tool: "bash", args: { command: "piscope show --budget 2000" } }, { text: "Done." }]);
    const pi = (await install(t, model, { source: "npm:piscope", env: npm })).rpc();
    pi.prompt("Look at yourself");
    await pi.settled();
    assert.match((await pi.status()) ?? "", /^\$0\.0400/); // two requests, each $0.01 in and $0.01 out
    assert.match(JSON.stringify(model.requests[0]?.messages[0]), /<name>piscope<\/name>/);
    assert.match(JSON.stringify(model.requests[1]?.messages.at(-1)), /Pi's current session.*Look at yourself/);
    pi.prompt("/piscope");
    assert.match((await pi.notice()).message ?? "", /^Why · Pi's current session.*\$0\.0400/s);
  });
});

async function testLauncher(t: TestContext, env: Env): Promise<void> {
  await t.test("statuses and streams", async () => {
    const missing = await shell(`piscope stats "no such'file"`, env);
    assert.deepEqual([missing.status, missing.stdout], [2, ""]);
    assert.match(missing.stderr, /^piscope: .*no such'file/);
    for (const input of [`- < <(cat "$SESSION")`, `<(cat "$SESSION")`, `/dev/fd/3 3< <(cat "$SESSION")`]) {
      assert.match(await output(`piscope stats --json ${input}`, env), /7c1e4b52-93d8/);
    }
    const cut = await shell(`set -o pipefail; piscope timeline "$REPOSITORY/fixtures/long.jsonl" --json | head -1`, env);
    assert.deepEqual(cut, { status: 0, stdout: "{\n", stderr: "" });
  });

  await t.test("signals", async () => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
      const child = spawn("piscope", ["timeline", session, "--follow"], { env, stdio: ["ignore", "pipe", "ignore"] });
      await once(child.stdout, "data");
      child.kill(signal);
      assert.deepEqual(await once(child, "close"), [0, null], signal); // only once the binary has let go of the pipe
    }
  });

  const skip = !process.env.CI && (await shell("command -v tmux", env)).status !== 0;
  await t.test("a terminal", { skip, timeout: 60_000 }, async (t) => {
    const tmux = `tmux -S ${String(process.hrtime.bigint())}.socket`;
    await output(`${tmux} new-session -d -x 100 -y 30 sh -c 'piscope browse "$SESSION"; echo "ended with $?"; cat'`, env);
    t.after(() => shell(`${tmux} kill-server`, env));
    const until = async (text: string) => {
      while (!(await output(`${tmux} capture-pane -p`, env)).includes(text)) await setTimeout(100, undefined, { signal: t.signal });
    };
    await until("Fix double booking");
    await output(`${tmux} send-keys q`, env);
    await until("ended with 0");
  });
}
