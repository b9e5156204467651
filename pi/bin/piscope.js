#!/usr/bin/env node
// The `piscope` that npm puts on the PATH. It hands over to this platform's binary.
// It leaves process.stdin and process.stdout alone: Node would make a pipe non-blocking for the binary too.

import { spawn } from "node:child_process";
import { accessSync, constants, existsSync, writeSync } from "node:fs";
import { constants as system } from "node:os";
import { packagedBinary, whyNotPackaged } from "../src/packaged.js";

// A shell's statuses for the same faults, which a script cannot mistake for one of piscope's.
const cannotRun = 126;
const notFound = 127;

/** How long the binary has to end on a signal that it may have had too, before the signal is passed on. */
const graceMs = 300;

/** @type {(message: string, status: number) => never} */
const fail = (message, status) => {
  writeSync(2, `piscope: ${message}\n`);
  process.exit(status);
};

/**
 * The open descriptors that arguments name, as `<(command)` does. Node closes those on exec.
 * @param {string[]} args
 */
function namedDescriptors(args) {
  return args.flatMap((arg) => {
    const [, path, fd] = /(?:^|=)(\/(?:dev|proc\/self)\/fd\/(\d+))$/.exec(arg) ?? [];
    return path && Number(fd) > 2 && existsSync(path) ? [Number(fd)] : [];
  });
}

/**
 * Runs the binary as a child, and ends as it does.
 * @param {string} binary
 * @param {string[]} args
 * @param {number[]} descriptors
 */
function supervise(binary, args, descriptors) {
  /** @type {NodeJS.Signals[]} */
  const signals = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
  for (const signal of signals) {
    // A terminal signals both processes, and piscope takes a second signal as the order to stop at once.
    // On Windows the console always tells both, and kill would allow no cleaning up.
    process.on(signal, () => {
      if (process.platform !== "win32") setTimeout(() => child.kill(signal), graceMs).unref();
    });
  }
  const length = Math.max(2, ...descriptors) + 1;
  const stdio = Array.from({ length }, (_, fd) => (fd <= 2 || descriptors.includes(fd) ? fd : "ignore"));
  const child = spawn(binary, args, { stdio });
  child.on("error", (error) => fail(`cannot run ${binary}: ${error.message}`, cannotRun));
  child.on("exit", (status, signal) => {
    process.exitCode = signal ? 128 + system.signals[signal] : (status ?? cannotRun);
    if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  });
}

const binary = packagedBinary() ?? fail(whyNotPackaged() ?? "this launcher works only in the package that `make npm` writes", notFound);
try {
  accessSync(binary, constants.X_OK); // a failed execve aborts Node
} catch {
  fail(`${binary} is not executable; install piscope again, on a disk that may hold programs`, cannotRun);
}
const args = process.argv.slice(2);
const descriptors = namedDescriptors(args);
// From Node 22.15, outside Windows, the binary can take this process's place, and then nothing needs passing on.
if (process.platform !== "win32" && descriptors.length === 0) process.execve?.(binary, [binary, ...args], process.env);
supervise(binary, args, descriptors);
