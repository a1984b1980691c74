// A server on the official TypeScript SDK, for the client's tests.
// Usage: typescript_server.js 1|2 stateful|stateless json|sse. It prints its URL.

import { serve } from "@hono/node-server";
import { z } from "zod";

const [major, state, framing] = process.argv.slice(2);
const sdk =
  major === "1"
    ? {
        ...(await import("@modelcontextprotocol/sdk/server/mcp.js")),
        ...(await import("@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js")),
      }
    : await import("@modelcontextprotocol/server");

function build() {
  const server = new sdk.McpServer({ name: "typescript", version: major });
  // Under revision 2026-07-28 the SDK refuses a call that does not repeat `a` in a header.
  const inputSchema = z.object({ a: z.int().meta({ "x-mcp-header": "A" }), b: z.int() });
  server.registerTool("add", { inputSchema, annotations: { readOnlyHint: true } }, ({ a, b }) => ({
    content: [{ type: "text", text: JSON.stringify({ sum: a + b }) }],
  }));
  server.registerTool("picture", {}, () => ({
    content: [{ type: "image", data: "iVBORw==", mimeType: "image/png" }],
  }));
  server.registerTool("refuse", {}, () => {
    throw new Error("out of stamps");
  });
  return server;
}

const sessions = new Map();

async function legacy(request) {
  const id = request.headers.get("mcp-session-id");
  if (id) {
    return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
  }
  const transport = new sdk.WebStandardStreamableHTTPServerTransport({
    sessionIdGenerator: state === "stateful" ? () => crypto.randomUUID() : undefined,
    onsessioninitialized: (opened) => void sessions.set(opened, transport),
    enableJsonResponse: framing === "json",
  });
  await build().connect(transport);
  return transport.handleRequest(request);
}

const modern = major === "2" && state === "stateless";
const fetch = modern ? sdk.createMcpHandler(build, { responseMode: framing }).fetch : legacy;
serve({ fetch: (request) => fetch(request), hostname: "127.0.0.1", port: 0 }, ({ port }) =>
  console.log(`http://127.0.0.1:${port}/mcp`),
);
