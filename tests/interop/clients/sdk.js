// Connects with the official SDK of the given major version.

async function load(major) {
  return major === "1"
    ? {
        ...(await import("@modelcontextprotocol/sdk/client/index.js")),
        ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
      }
    : await import("@modelcontextprotocol/client");
}

// The default validator generates code, which some edge runtimes forbid.
async function validator(major) {
  if (!process.execArgv.includes("--disallow-code-generation-from-strings")) return undefined;
  const { CfWorkerJsonSchemaValidator } = await import(
    major === "1" ? "@modelcontextprotocol/sdk/validation/cfworker" : "@modelcontextprotocol/client/validators/cf-worker"
  );
  return new CfWorkerJsonSchemaValidator();
}

export async function prepare(major, url, options) {
  const { Client, StreamableHTTPClientTransport } = await load(major);
  const transport = new StreamableHTTPClientTransport(new URL(url), options);
  const settings = { versionNegotiation: { mode: "auto" }, jsonSchemaValidator: await validator(major) };
  const client = new Client({ name: "interop", version: "1" }, settings);
  return { client, transport };
}

export async function connect(major, url, token) {
  const prepared = await prepare(major, url, { requestInit: { headers: { Authorization: `Bearer ${token}` } } });
  await prepared.client.connect(prepared.transport);
  return prepared;
}
