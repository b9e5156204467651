// piscope inside Pi. It registers no tool and adds nothing to the session or the model's context.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { putOnPath } from "./binary.ts";
import { completeCommand, showCommand } from "./command.ts";
import { StatusLine } from "./status.ts";

export default function piscope(pi: ExtensionAPI): void {
  putOnPath();
  const status = new StatusLine();
  const session = new AbortController();

  // Print and JSON modes have no UI, and there nothing is run.
  const refresh = (ctx: ExtensionContext): void => {
    if (ctx.hasUI) status.refresh(ctx, pi.getSettings());
  };
  pi.on("agent_settled", (_, ctx) => { refresh(ctx); });
  pi.on("session_compact", (_, ctx) => { refresh(ctx); });
  pi.on("session_start", (_, ctx) => { refresh(ctx); });
  pi.on("session_shutdown", () => {
    status.stop();
    session.abort();
  });

  pi.registerCommand("piscope", {
    description: "What this session cost and why, or any piscope command",
    getArgumentCompletions: completeCommand,
    handler: async (line, ctx) => {
      const toggle = /^\s*status\s+(on|off)\s*$/.exec(line)?.[1];
      if (toggle) {
        status.chosen = toggle === "on";
        refresh(ctx);
      } else if (ctx.hasUI) {
        await showCommand(line, ctx, session.signal).catch((error: unknown) => {
          ctx.ui.notify(error instanceof Error ? error.message : String(error), "error");
        });
      }
    },
  });
}
