// Sends a message with the official SDK of the given major version, and prints what the SDK showed.

import { connect } from "./sdk.js";

const mailroom = JSON.parse(process.env.MAILROOM);
const { client, transport } = await connect(process.argv[2], mailroom.url, mailroom.workspace_key);

const call = (name, args) => client.callTool({ name, arguments: args });
const body = async (name, args) => JSON.parse((await call(name, args)).content[0].text);
const errorCode = (name, args) => call(name, args).then(() => null, (error) => error.code);

const { tools } = await client.listTools();
const ids = { inbox_id: mailroom.inbox_id };
await body("send_message", {
  ...ids,
  to: [mailroom.inbox_address],
  subject: "Grüße",
  text: 'Line one\n"two" 🙂',
  attachments: [{ filename: "dot.png", content_type: "image/png", content: mailroom.png }],
  operation_key: "typescript",
});
const [listed] = (await body("list_messages", ids)).messages;
ids.message_id = listed.id;
const message = await body("get_message", ids);
const image = await call("get_attachment", { ...ids, attachment_id: message.attachments[0].id });
const missing = await call("get_inbox", { inbox_id: "missing" });

console.log(
  JSON.stringify({
    revision: transport.protocolVersion,
    tools: tools.map((tool) => tool.name),
    subject: listed.subject,
    text: message.text,
    image: image.content[0],
    tool_error: {
      isError: missing.isError,
      code: JSON.parse(missing.content[0].text).code,
      outcome: missing._meta["toolroute/result"].outcome,
    },
    invalid_arguments: await errorCode("get_inbox", { inbox: 1 }),
    unknown_tool: await errorCode("create_api_key", {}),
  }),
);
await client.close();
