// Runs the piscope binary, which does all the analysis.

import { execFile } from "node:child_process";
import { delimiter, dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { packagedBinary, whyNotPackaged } from "./packaged.js";

/** What a run printed, and how it ended. */
export interface Run {
  stdout: string;
  stderr: string;
  /** An exit status, or why there is none. */
  end: number | "missing" | "stopped" | "too long";
}

export interface RunOptions {
  cwd?: string;
  /** The session that commands read when they are given no target. */
  sessionFile?: string | undefined;
  columns?: number | undefined;
  signal?: AbortSignal;
}

export const timeoutSeconds = 120;
export const mostKiB = 128;

/** Passes args as a list, so no shell reads them. It never rejects. */
export function runPiscope(args: string[], { cwd, sessionFile, columns, signal }: RunOptions = {}): Promise<Run> {
  // A Pi that another Pi started inherits that one's session, so the variable is always replaced.
  const env = { ...process.env, PI_SESSION_FILE: sessionFile ?? "", COLUMNS: columns?.toString() ?? "" };
  return new Promise((resolve) => {
    const options = { cwd, env, signal, timeout: timeoutSeconds * 1000, maxBuffer: mostKiB * 1024, windowsHide: true };
    const child = execFile(process.env.PISCOPE_BIN || (packagedBinary() ?? "piscope"), args, options, (error, stdout, stderr) => {
      resolve({ stdout, stderr, end: error ? endOf(error.code) : 0 });
    });
    child.stdin?.end();
  });
}

function endOf(code: string | number | null | undefined): Run["end"] {
  if (typeof code === "number") return code;
  if (code === "ENOENT" || code === "EACCES") return "missing";
  return code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER" ? "too long" : "stopped";
}

/** Lets the agent's shell run the skill's commands with the binary that the skill came with. Its folder holds nothing else. */
export function putOnPath(): void {
  const binary = packagedBinary();
  const folders = process.env.PATH?.split(delimiter) ?? [];
  if (binary && !folders.includes(dirname(binary))) process.env.PATH = [dirname(binary), ...folders].join(delimiter);
}

export function missingMessage(): string {
  const reason = whyNotPackaged();
  if (reason) return process.env.PISCOPE_BIN ? `There is no piscope program at ${process.env.PISCOPE_BIN} (PISCOPE_BIN).` : `piscope cannot run: ${reason}.`;
  const repository = dirname(dirname(dirname(fileURLToPath(import.meta.url))));
  const where = process.env.PISCOPE_BIN ? `at ${process.env.PISCOPE_BIN} (PISCOPE_BIN)` : "on PATH";
  return `There is no piscope program ${where}. To get it, run \`go install .\` in ${repository} and put Go's bin folder on PATH.`;
}
