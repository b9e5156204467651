// An MCP server with one tool, on standard input and output.

import { createInterface } from "node:readline";

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "scripted", version: "1" } },
    "tools/list": { tools: [{ name: "find", description: "Finds a page.", inputSchema: { type: "object", properties: {} } }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: result ?? {} }));
}
