// The mailroom's console in headless Chromium, with JavaScript off: sign in, read, approve, see the result.
// MAILROOM holds the server's URL and a seeded workspace, as JSON.

import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const seed = JSON.parse(process.env.MAILROOM);
assert(process.env.TOOLROUTE_CHROMIUM, "TOOLROUTE_CHROMIUM is not set");

async function post(path, body, token = seed.workspace_key) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch(seed.url + path, { method: "POST", headers, body: JSON.stringify(body) });
  return response.json();
}

const call = (tool, args, purpose) =>
  post("/v1/assistant/calls", { tool, arguments: args, task: "chat-2041", purpose });
const resume = (action) => post(`/v1/assistant/actions/${action.action_id}/resume`, {});

const account = { toolkit: "helpdesk", account: "ann@acme.test", credential: "helpdesk-token" };
const { id } = await post("/v1/connections", account, seed.owner_token);
const found = await call("discover_app_tools", { connection_id: id }, "See what the helpdesk can do");
const isPin = ([name]) => !["description", "input_schema", "deprecated"].includes(name);
const pin = Object.fromEntries(Object.entries(found.result.tools[0]).filter(isPin));
const ticket = await call(
  "run_app_tool",
  { ...pin, arguments: { title: "Order 5512 arrived damaged" } },
  "Report Dana's damaged order to support",
);
const text = "Hello Dana,\n\nSorry about the <b>broken</b> lamp. A new one ships today.";
const mail = await call(
  "send_message",
  { inbox_id: seed.inbox_id, to: [seed.inbox_address], subject: "Your replacement for order 5512", text },
  "Tell Dana that a replacement is on its way",
);

const browser = await chromium.launch({ executablePath: process.env.TOOLROUTE_CHROMIUM });
try {
  const page = await browser.newPage({ javaScriptEnabled: false, viewport: { width: 960, height: 600 } });
  page.setDefaultTimeout(120_000);
  const shows = async (name, ...words) => {
    const shown = await page.locator("main").innerText();
    words.forEach((word) => assert(shown.includes(word), `${name} lacks "${word}":\n${shown}`));
    const folder = process.env.TOOLROUTE_SCREENSHOTS;
    if (folder) await page.screenshot({ path: `${folder}/${name}.png`, fullPage: true });
  };
  const press = async (name, within = page) => {
    await Promise.all([page.waitForEvent("load"), within.getByRole("button", { name }).click()]);
  };
  const card = (tool) => page.locator("article", { hasText: tool });

  await page.goto(`${seed.url}/console`);
  await page.locator("input[type=password]").fill(seed.workspace_key);
  await press("Sign in");
  await shows("sign-in", "An API key cannot sign in");
  await page.locator("input[type=password]").fill(seed.owner_token);
  await press("Sign in");
  await shows("pending", text, "Order 5512 arrived damaged", "ann@acme.test at helpdesk");

  await press("Grant", card("run_app_tool"));
  await shows("granted", "Granted by Demo owner through the console");
  assert.equal((await resume(ticket)).outcome, "completed");
  assert.equal((await resume(ticket)).replayed, true);
  await page.reload();
  await shows("story", "Report Dana's damaged order", "ann@acme.test at helpdesk", "Verified", "T-1007", "Attempt 2");

  await page.goto(`${seed.url}/console`);
  await shows("console", text, "completed");
  await page.setViewportSize({ width: 390, height: 700 });
  await shows("phone", text);
  await press("Refuse", card("send_message"));
  assert.equal((await resume(mail)).code, "approval_refused");
  await press("Sign out");
  await page.goto(`${seed.url}/console`);
  assert.equal(new URL(page.url()).pathname, "/console/sign-in");
} finally {
  await browser.close();
}
