// Starts a job and does as each note says, with the SDK's default timeouts. Then it makes a slow call.

import { connect } from "./sdk.js";

const [url, major, tool, first] = process.argv.slice(2);
const { client } = await connect(major, url, "ann");
await client.listTools();

let [next, result] = [{ tool, arguments: JSON.parse(first) }];
while (next) {
  result = await client.callTool({ name: next.tool, arguments: next.arguments });
  next = result.content[1] && JSON.parse(result.content[1].text)._note.nextCall;
}

const progress = [];
const scan = { name: "rescan", arguments: { tenths: 40 } };
const options = { onprogress: (update) => progress.push(update.progress) };
await (major === "1" ? client.callTool(scan, undefined, options) : client.callTool(scan, options));

console.log(JSON.stringify({ job: result.content[0].text, progress }));
await client.close();
