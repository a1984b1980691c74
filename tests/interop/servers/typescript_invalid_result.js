// A server on the official TypeScript SDK whose tool `pay` acts, and then returns an invalid result.
// Its tool `count` says how often it acted. Usage: typescript_invalid_result.js 1|2. It prints its URL.

import { serve } from "@hono/node-server";

const sdk =
  process.argv[2] === "1"
    ? {
        ...(await import("@modelcontextprotocol/sdk/server/mcp.js")),
        ...(await import("@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js")),
      }
    : await import("@modelcontextprotocol/server");

let payments = 0;

async function fetch(request) {
  const server = new sdk.McpServer({ name: "typescript", version: "1" });
  server.registerTool("pay", {}, () => ({ content: [{ type: "text", text: ++payments }] }));
  server.registerTool("count", {}, () => ({ content: [{ type: "text", text: `${payments}` }] }));
  const transport = new sdk.WebStandardStreamableHTTPServerTransport({});
  await server.connect(transport);
  return transport.handleRequest(request);
}

serve({ fetch, hostname: "127.0.0.1", port: 0 }, ({ port }) =>
  console.log(`http://127.0.0.1:${port}/mcp`),
);
