// The mailroom's console: sign in, read, approve, settle, and see the results.
// MAILROOM holds the server's URL, a seeded workspace, and the claim code of another, as JSON.
// The mail server loses its reply to each message.

import assert from "node:assert/strict";
import { withChromium } from "./browser.js";

const { url, seed, claim_code } = JSON.parse(process.env.MAILROOM);

/**
 * @param {string} path
 * @param {object} body
 * @param {string} [token]
 */
async function post(path, body, token = seed.workspace_key) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch(url + path, { method: "POST", headers, body: JSON.stringify(body) });
  return response.json();
}

/** @type {(tool: string, args: object, purpose: string) => Promise<object>} */
const call = (tool, args, purpose) =>
  post("/v1/assistant/calls", { tool, arguments: args, task: "chat-2041", purpose });
/** @type {(action: object, verb?: string) => Promise<object>} */
const resume = (action, verb = "resume") => post(`/v1/assistant/actions/${action.action_id}/${verb}`, {});
/** @type {(action: object) => string} */
const pageOf = (action) => `${url}/console/actions/${action.action_id}`;
/** @type {(letter: object, purpose: string) => Promise<object>} */
const send = (letter, purpose) => call("send_message", { inbox_id: seed.inbox_id, ...letter }, purpose);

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

await withChromium(async (profile) => {
  const owner = await profile();
  const { page } = owner;

  // A link that is opened while signed out is followed afterwards.
  await page.goto(pageOf(ticket));
  await page.getByLabel("Owner token").fill(seed.workspace_key);
  await owner.press("Sign in");
  await owner.shows("sign-in", "An API key cannot sign in");
  await page.getByLabel("Owner token").fill(seed.owner_token);
  await owner.doubleClick("Sign in");
  assert.equal(page.url(), pageOf(ticket));
  await owner.shows("pending", "Order 5512 arrived damaged", "ann@acme.test at helpdesk", "Destroys data", "Open a support ticket.");

  const stale = await owner.beside(pageOf(ticket));
  await page.bringToFront();
  await owner.doubleClick("Grant");
  const granted = await owner.shows("granted", "Granted by Demo owner through the console");
  assert.equal(granted.match(/Granted by/g).length, 1);
  assert.equal((await resume(ticket)).outcome, "completed");
  assert.equal((await resume(ticket)).replayed, true);
  await stale.page.bringToFront();
  await stale.press("Refuse");
  await stale.shows("stale", "your decision was not recorded", "completed");
  await stale.page.close();
  await page.reload();
  await owner.shows("story", "Report Dana's damaged order", "ann@acme.test at helpdesk", "Verified", "T-1007", "Attempt 2");

  const invoice = await send({ to: ["lee@example.com"], subject: "Invoice 2207", text: "Paid." }, "Confirm Lee's payment");
  await page.goto(pageOf(invoice));
  await owner.press("Grant");
  assert.equal((await resume(invoice)).outcome, "uncertain");
  const text = "Hello Dana,\n\nSorry about the <b>broken</b> lamp. A new one ships today.";
  const attachments = [{ filename: "return-label.pdf", content_type: "application/pdf", content: "QUJD".repeat(100_000) }];
  const mail = await send(
    { to: ["dana@example.com"], subject: "Your replacement for order 5512", text, attachments },
    "Tell Dana that a replacement is on its way",
  );
  await owner.press("Overview");
  await owner.shows("overview", text, "return-label.pdf", "300 KB", "Invoice 2207", "uncertain", "completed");
  assert((await page.locator("main").boundingBox()).height < 2000);

  // Another workspace's owner sees none of it.
  const stranger = await profile();
  await stranger.page.goto(`${url}/console/claim`);
  await stranger.page.getByLabel("Claim code").fill(claim_code);
  await stranger.page.getByLabel("Your name").fill("Sam");
  await stranger.doubleClick("Claim");
  const token = await stranger.page.locator("#owner-token").innerText();
  await stranger.page.reload();
  await stranger.shows("claimed", token);
  await stranger.press("Continue to the console");
  await stranger.shows("empty", "Sam", "Nothing waits for a decision", "None yet");
  assert.equal((await stranger.page.goto(pageOf(mail))).status(), 404);
  await stranger.shows("not-found", "There is no such page or record");

  await page.bringToFront();
  await owner.doubleClick("Refuse", page.locator("article", { hasText: "Tell Dana" }));
  await owner.shows("refused", "Refused by Demo owner");
  assert.equal((await resume(mail)).code, "approval_refused");

  await page.goto(pageOf(await resume(invoice, "repeat")));
  await owner.shows("repeat", "This may happen twice");
  await owner.press("an earlier action");
  await owner.press("Reconcile");
  await owner.shows("uncertain", "SMTP cannot be asked", "Did it happen?");
  const happened = page.locator("form", { hasText: "It happened" });
  await happened.getByLabel("The effect's id").fill("4Xk92");
  await happened.getByLabel("How you know").fill("It is in the mail server's log.");
  await owner.doubleClick("Record that it happened");
  const decided = await owner.shows("decided", "4Xk92", "completed");
  assert.equal(decided.match(/Demo owner decided/g).length, 1);

  await page.getByRole("searchbox").fill("4Xk92");
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
  await owner.shows("found", "Reference 4Xk92", "Settled by Demo owner");

  await owner.press("Actions");
  await owner.shows("actions", "Invoice 2207", "Your replacement for order 5512");
  await owner.press("Operations");
  await page.getByLabel("Tool").selectOption("send_message");
  await owner.press("Filter");
  assert(!(await owner.shows("operations", "Invoice 2207")).includes("damaged order"));
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export as CSV").click()]);
  assert.match((await (await download.createReadStream()).toArray()).join(""), /Invoice 2207/);

  const long = { to: ["x@example.com"], subject: "W".repeat(900), text: `Pay\u202e me\u3164\n${"Line\r\n".repeat(3000)}` };
  await page.goto(pageOf(await send(long, "x".repeat(300))));
  await owner.shows("long", "U+202E", "U+3164", "more characters");
  assert((await page.locator("main").boundingBox()).height < 2000);

  // Closing a fold can move a button under the pointer, so it makes them inactive again.
  await page.getByRole("button", { name: "Grant" }).click({ trial: true });
  await page.locator("summary").hover();
  const animations = () => page.getByRole("button", { name: "Grant" }).evaluate((button) => button.getAnimations().length);
  const session = await page.context().newCDPSession(page);
  await session.send("Animation.setPlaybackRate", { playbackRate: 0 });
  assert.equal(await animations(), 0);
  await page.locator("summary").click({ delay: 50 });
  assert.equal(await animations(), 1);
  await session.send("Animation.setPlaybackRate", { playbackRate: 1 });

  // Whatever a body holds, the recipient's line looks the same.
  const recipients = [];
  for (const body of ["Hi", `e${"\u0301".repeat(60)} `.repeat(3)]) {
    await page.goto(pageOf(await send({ to: ["x@example.com"], subject: "Hi", text: body }, "Greet")));
    recipients.push(await page.locator(".exact dd", { hasText: "x@example.com" }).screenshot());
  }
  assert(recipients[0].equals(recipients[1]), "the body's accents cover the recipient");
  await owner.shows("accents", "U+0301");

  await owner.doubleClick("Sign out");
  await page.goto(`${url}/console`);
  assert.equal(new URL(page.url()).pathname, "/console/sign-in");
});
