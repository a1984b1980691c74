// Starts an authorization server, signs in to each view with the official client, and prints what each token opens.

import assert from "node:assert/strict";
import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";

import Provider from "oidc-provider";

import { prepare } from "./sdk.js";

const [origin, major, restAudience] = process.argv.slice(2);
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const redirectUrl = "http://127.0.0.1/callback";

async function startAuthorizationServer() {
  const server = createServer().listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const key = privateKey.export({ format: "jwk" });
  const provider = new Provider(issuer, {
    jwks: { keys: [{ ...key, alg: "RS256" }] },
    scopes: ["openid", "offline_access", "issues"],
    features: {
      registration: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: (_, audience) => ({ audience, scope: "issues", accessTokenFormat: "jwt" }),
      },
    },
  });
  server.on("request", provider.callback());
  return issuer;
}

// Plays the person in the browser, who signs in and consents. It stops at the redirect to the client.
async function consent(start) {
  const cookies = new Map();
  let [url, body] = [start, undefined];
  while (!url.href.startsWith(redirectUrl)) {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const response = await fetch(url, { method: body ? "POST" : "GET", body, headers, redirect: "manual" });
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    const page = await response.text();
    assert.ok(response.status < 400, page);
    const prompt = page.match(/name="prompt" value="(\w+)"/)?.[1];
    body = prompt && new URLSearchParams({ prompt, login: "ada", password: "any" });
    url = new URL(response.headers.get("location") ?? url, url);
  }
  assert.ok(url.searchParams.has("code"), url.href);
  return url.searchParams;
}

async function statuses(token) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const list = { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }) };
  const seen = {};
  for (const path of ["/mcp", "/mcp/read-only", "/issues", "/keys"]) {
    seen[path] = (await fetch(origin + path, { headers, ...(path.startsWith("/mcp") && list) })).status;
  }
  return seen;
}

async function signIn(path) {
  const kept = {};
  const authProvider = {
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
    redirectToAuthorization: (url) => void (kept.authorization = url),
  };
  for (const name of ["clientInformation", "tokens", "codeVerifier", "discoveryState"]) {
    authProvider[name] = () => kept[name];
    authProvider[`save${name[0].toUpperCase()}${name.slice(1)}`] = (value) => void (kept[name] = value);
  }
  const first = await prepare(major, origin + path, { authProvider });
  const refusal = await first.client.connect(first.transport).catch((error) => error);
  assert.ok(kept.authorization, refusal);
  const callback = await consent(kept.authorization);
  await first.transport.finishAuth(major === "1" ? callback.get("code") : callback);

  const { client, transport } = await prepare(major, origin + path, { authProvider });
  await client.connect(transport);
  const seen = {
    challenge: kept.authorization.searchParams.get("code_challenge_method"),
    tools: (await client.listTools()).tools.length,
    caller: (await client.callTool({ name: "list_issues", arguments: {} })).structuredContent.next,
    statuses: await statuses(kept.tokens.access_token),
  };
  await client.close();
  return { seen, kept };
}

// The same client and person, asking for the REST API's audience.
async function restToken({ authorization, clientInformation, codeVerifier }, tokenEndpoint) {
  authorization.searchParams.set("resource", restAudience);
  const body = new URLSearchParams({
    grant_type: "authorization_code",
    code: (await consent(authorization)).get("code"),
    code_verifier: codeVerifier,
    client_id: clientInformation.client_id,
    redirect_uri: redirectUrl,
    resource: restAudience,
  });
  return (await (await fetch(tokenEndpoint, { method: "POST", body })).json()).access_token;
}

function validFrom(token, days) {
  const [header, claims] = token.split(".");
  const nbf = Math.floor(Date.now() / 1000) + days * 86400;
  const changed = JSON.stringify({ ...JSON.parse(Buffer.from(claims, "base64url")), nbf });
  const signed = `${header}.${Buffer.from(changed).toString("base64url")}`;
  return `${signed}.${sign("sha256", Buffer.from(signed), privateKey).toString("base64url")}`;
}

const issuer = await startAuthorizationServer();
const metadata = await (await fetch(`${issuer}/.well-known/openid-configuration`)).json();
console.log(JSON.stringify({ issuer, keys: await (await fetch(metadata.jwks_uri)).json() }));
const [whole, readOnly] = [await signIn("/mcp"), await signIn("/mcp/read-only")];
const token = await restToken(whole.kept, metadata.token_endpoint);
console.log(
  JSON.stringify({
    "/mcp": whole.seen,
    "/mcp/read-only": readOnly.seen,
    rest: await statuses(token),
    valid_since_yesterday: await statuses(validFrom(token, -1)),
    valid_from_tomorrow: await statuses(validFrom(token, 1)),
  }),
);
