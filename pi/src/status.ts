// The status line. Pi never waits for it.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { missingMessage, runPiscope } from "./binary.ts";

const key = "piscope";

export class StatusLine {
  /** Set by /piscope status on or off, which outranks the setting. */
  chosen: boolean | undefined;
  #running: AbortController | undefined;
  #toldMissing = false;

  /** Starts to work out the line, in place of any that is still being worked out. */
  refresh(ctx: ExtensionContext, settings: object): void {
    this.stop();
    const sessionFile = ctx.sessionManager.getSessionFile();
    if (!sessionFile || !(this.chosen ?? isOn(settings))) {
      ctx.ui.setStatus(key, undefined);
      return;
    }
    const { signal } = (this.#running = new AbortController());
    void runPiscope(["status", "--workers=1"], { cwd: ctx.cwd, sessionFile, signal }).then((run) => {
      if (signal.aborted) return;
      // A stale figure would be a wrong one, so any failure clears the line.
      const line = run.end === 0 ? run.stdout.split("\n")[0] : undefined;
      ctx.ui.setStatus(key, line && ctx.mode === "tui" ? ctx.ui.theme.fg("dim", line) : line);
      if (run.end === "missing" && !this.#toldMissing) {
        this.#toldMissing = true;
        ctx.ui.notify(missingMessage(), "warning");
      }
    });
  }

  stop(): void {
    this.#running?.abort();
  }
}

/** Pi's settings.json turns the line off with "piscope": { "status": false }. */
function isOn(settings: object): boolean {
  const own = "piscope" in settings ? settings.piscope : undefined;
  return !(typeof own === "object" && own !== null && "status" in own && own.status === false);
}
