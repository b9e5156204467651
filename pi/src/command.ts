// /piscope shows a command's output as a notification, which Pi neither saves nor sends to the model.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { missingMessage, mostKiB, type Run, runPiscope, timeoutSeconds } from "./binary.ts";
import { packagedBinary } from "./packaged.js";
import { splitWords } from "./words.ts";

/** piscope's exit status when a target is not there. */
const notFound = 2;

export async function showCommand(line: string, ctx: ExtensionContext, signal: AbortSignal): Promise<void> {
  const words = splitWords(line);
  const pasted = words[0] === "piscope"; // a suggested command, which says itself what it reads
  if (pasted) words.shift();
  const refused = refusal(words);
  if (refused) throw new Error(refused);
  const sessionFile = ctx.sessionManager.getSessionFile();
  const onScreen = ctx.mode === "tui";
  const margins = 2; // Pi's, around a notification
  const colour = onScreen && !process.env.NO_COLOR ? ["--color=always"] : [];
  const scope = pasted || words[0] === "limits" ? [] : ["--current"]; // every session spends the same allowance
  const run = await runPiscope([...scope, ...colour, ...(words.length > 0 ? words : ["why"])], {
    cwd: ctx.cwd,
    sessionFile,
    columns: onScreen ? process.stdout.columns - margins : undefined,
    signal,
  });
  if (signal.aborted) return; // ctx belongs to a session that has ended
  if (run.end === "missing") throw new Error(missingMessage());
  // Only the binary knows whether the words name another session, and it blames the variable when they do not.
  if (run.end === notFound && run.stderr.includes("PI_SESSION_FILE")) {
    const state = sessionFile ? "This session has no file yet: Pi saves it once you have sent a prompt." : "Pi is not saving this session, so there is no file to read.";
    ctx.ui.notify(`${state} For your other sessions, ${words.length > 0 ? "add -A" : "try /piscope why -A"}`, "info");
    return;
  }
  const text = [run.stdout.trimEnd(), run.stderr.trimEnd(), endNote(run)].filter(Boolean).join("\n\n");
  if (run.stdout === "" && run.end !== 0) throw new Error(text);
  // Pi greys a notification; each line undoes that, so that piscope's own emphasis shows.
  ctx.ui.notify(onScreen ? text.replace(/^/gm, "\x1b[39m") : text, "info");
}

/** Says why a command cannot run inside Pi, if it cannot. */
export function refusal(words: string[]): string | undefined {
  const options = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  if (options.includes("--help") || options.includes("-h")) return undefined;
  // -f may share its dash with the other short flags that take no value.
  if (options.some((word) => /^(--follow(=(?!false$).*)?|-A*f[Af]*)$/.test(word))) return "--follow (-f) never ends, so it needs a terminal of its own.";
  if (words[0] !== "browse") return undefined;
  const command = `${packagedBinary() ? "npx " : ""}piscope browse`;
  return `browse takes the whole screen, so it needs a terminal of its own: run \`${command}\` in one. Here, try /piscope show --list`;
}

function endNote({ end }: Run): string {
  if (end === "too long") return `The output was cut at ${String(mostKiB)} KiB. Narrow it with --limit or --budget.`;
  return end === "stopped" ? `piscope was stopped. Here a command may take ${String(timeoutSeconds)} seconds.` : "";
}

interface Completion {
  value: string;
  label: string;
  description?: string;
}

/** Asks the binary, as the shells' scripts do. Pi replaces all the arguments with a value. */
export async function completeCommand(typed: string): Promise<Completion[] | null> {
  const run = await runPiscope(["completion", "bash", `--line=piscope ${typed}`]);
  const [kind, ...offers] = run.stdout.split("\n").filter(Boolean);
  const settled = typed.replace(/\S*$/, "");
  const items = offers.map((offer) => {
    const [label = "", description] = offer.split("\t");
    return { value: settled + label + (kind === "words" ? " " : ""), label, description };
  });
  // A word that is already whole is not offered, or Enter would pick it and not run the command.
  const whole = items.some(({ label }) => settled + label === typed);
  return run.end === 0 && items.length > 0 && !whole ? items : null;
}
