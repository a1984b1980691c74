// Calls two writes that have an output schema, many times. The SDK throws if a result does not fit.

import { connect } from "./sdk.js";

const [url, major, calls] = process.argv.slice(2);
const { client, transport } = await connect(major, url, "any");

const { tools } = await client.listTools();
const results = [];
for (let call = 0; call < Number(calls); call++) {
  results.push(await client.callTool({ name: call % 4 ? "create_issue" : "add_labels", arguments: {} }));
}

console.log(
  JSON.stringify({
    revision: transport.protocolVersion,
    with_schema: tools.filter((tool) => tool.outputSchema).length,
    completed: results.filter((result) => !result.isError).length,
    structured: results.filter((result) => result.structuredContent).length,
  }),
);
await client.close();
