import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

const limit = 16000; // characters
const lines = (text: string) => text.split("\n").length;

// A read keeps whole lines from its start, and says where to go on.
function cutRead(text: string, first: number) {
  const body = text.replace(/\n\n\[.* to continue\.\]$/, "");
  const end = Math.max(body.lastIndexOf("\n", limit), body.indexOf("\n"));
  if (body.length <= limit || end < 0) return text;
  const next = first + lines(body.slice(0, end));
  return `${body.slice(0, end)}\n\n[Showing lines ${first}-${next - 1}; ` +
    `${body.length - end} characters cut. Use offset=${next} to continue.]`;
}

// Other output keeps both ends, and is saved where only you can read it.
function cutOutput(output: string) {
  const text = output.replace(/^\[Showing .*?\. (?=Full output)/m, "[");
  if (text.length <= limit) return output;
  const file = join(mkdtempSync(join(tmpdir(), "pi-result-")), "all.txt");
  writeFileSync(file, text, { mode: 0o600 });
  const [head, tail] = [text.slice(0, limit / 2), text.slice(-limit / 2)];
  return `${head}\n[${text.length - limit} characters cut. To see them, ` +
    `read ${file} with offset=${lines(head)}.]\n${tail}`;
}

export default (pi: ExtensionAPI) => {
  pi.on("tool_result", (event) => {
    const { content, input, structuredContent } = event;
    const texts = content.filter((p) => p.type === "text");
    const text = texts.map((p) => p.text).join("\n");
    // Errors, skills and what goes to a script stay whole.
    const skill = /SKILL\.md|\bskills[\\/]/.test(JSON.stringify(input));
    if (event.isError || skill || event.parentToolCallId) return;
    if (text.length <= limit) return;
    const first = Math.max(Number(input.offset) || 1, 1);
    const read = event.toolName === "read";
    const kept = read ? cutRead(text, first) : cutOutput(text);
    const cut = { type: "text" as const, text: kept };
    const images = content.filter((p) => p.type !== "text");
    return { content: [cut, ...images], structuredContent };
  });
};
