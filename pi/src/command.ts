// /piscope shows a command's output as a notification, which Pi neither saves nor sends to the model.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { missingMessage, mostKiB, type Run, runPiscope, timeoutSeconds } from "./binary.ts";
import { splitWords } from "./words.ts";

export async function showCommand(line: string, ctx: ExtensionContext, signal: AbortSignal): Promise<void> {
  const words = splitWords(line);
  if (words[0] === "piscope") words.shift(); // a suggested command, pasted whole
  if (words.includes("--follow")) throw new Error("--follow never ends, so it needs a terminal of its own.");
  const onScreen = ctx.mode === "tui";
  const margins = 2; // Pi's, around a notification
  const colour = onScreen && !process.env.NO_COLOR ? ["--color=always"] : [];
  const scope = words[0] === "limits" ? [] : ["--current"]; // every session spends the same allowance
  const run = await runPiscope([...scope, ...colour, ...(words.length > 0 ? words : ["why"])], {
    cwd: ctx.cwd,
    sessionFile: ctx.sessionManager.getSessionFile(),
    columns: onScreen ? process.stdout.columns - margins : undefined,
    signal,
  });
  if (signal.aborted) return; // ctx belongs to a session that has ended
  if (run.end === "missing") throw new Error(missingMessage());
  const text = [run.stdout.trimEnd(), run.stderr.trimEnd(), endNote(run)].filter(Boolean).join("\n\n");
  if (run.stdout === "" && run.end !== 0) throw new Error(text);
  // Pi greys a notification; each line undoes that, so that piscope's own emphasis shows.
  ctx.ui.notify(onScreen ? text.replace(/^/gm, "\x1b[39m") : text, "info");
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
