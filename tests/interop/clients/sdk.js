// Connects with the official SDK of the given major version.

export async function connect(major, url, token) {
  const { Client, StreamableHTTPClientTransport } =
    major === "1"
      ? {
          ...(await import("@modelcontextprotocol/sdk/client/index.js")),
          ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
        }
      : await import("@modelcontextprotocol/client");
  const transport = new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers: { Authorization: `Bearer ${token}` } },
  });
  const client = new Client({ name: "interop", version: "1" }, { versionNegotiation: { mode: "auto" } });
  await client.connect(transport);
  return { client, transport };
}
