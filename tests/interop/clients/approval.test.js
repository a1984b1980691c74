// Sends a message that needs approval with the official SDK of the given major version, while
// Chromium grants it. It prints how the address arrived, and how the call ended.

import { execFile } from "node:child_process";
import { promisify } from "node:util";

const mailroom = JSON.parse(process.env.MAILROOM);
const isModern = process.argv[2] === "2";
const { Client, StreamableHTTPClientTransport } = isModern
  ? await import("@modelcontextprotocol/client")
  : {
      ...(await import("@modelcontextprotocol/sdk/client/index.js")),
      ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
    };

const client = new Client(
  { name: "interop", version: "1" },
  { versionNegotiation: { mode: "auto" }, capabilities: { elicitation: { url: {} } } },
);
const asked = [];
let browser;
const open = (how, url) => {
  asked.push(how);
  browser = promisify(execFile)(process.execPath, [`${import.meta.dirname}/approve.js`, url]);
};
if (isModern) {
  client.setRequestHandler("elicitation/create", async ({ params }) => {
    open(params.mode, params.url);
    return { action: "accept" };
  });
}
await client.connect(
  new StreamableHTTPClientTransport(new URL(mailroom.url), {
    requestInit: { headers: { Authorization: `Bearer ${mailroom.agent_key}` } },
  }),
);

const send = () => client.callTool({ name: "send_message", arguments: mailroom.letter });
let result = await send();
if (!isModern) {
  open("text", JSON.parse(result.content[0].text).approval_url);
  await browser;
  result = await send();
}
await browser;
console.log(JSON.stringify({ asked, outcome: result._meta["toolroute/result"].outcome }));
await client.close();
