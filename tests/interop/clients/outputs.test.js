// Calls two writes that have an output schema, many times, and then asks for each other kind of result.
// The SDK throws if a result does not fit.

import { connect } from "./sdk.js";

const [url, major, calls] = process.argv.slice(2);
const { client, transport } = await connect(major, url, "any");

const { tools } = await client.listTools();
const results = [];
for (let call = 0; call < Number(calls); call++) {
  results.push(await client.callTool({ name: call % 4 ? "create_issue" : "add_labels", arguments: {} }));
}
results.push(await client.callTool({ name: "list_issues", arguments: {} }));
const kinds = [];
for (let kind = 0; kind < 10; kind++) {
  kinds.push((await client.callTool({ name: "export", arguments: {} })).content);
}

console.log(
  JSON.stringify({
    kinds,
    revision: transport.protocolVersion,
    with_schema: tools.filter((tool) => tool.outputSchema).length,
    completed: results.filter((result) => !result.isError).length,
    structured: results.filter((result) => result.structuredContent).length,
  }),
);
await client.close();
