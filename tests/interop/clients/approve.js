// The owner's browser. It signs in, opens the address that it is given, reads the page and grants.
// MAILROOM holds the server's origin and a seeded workspace, as JSON.

import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const mailroom = JSON.parse(process.env.MAILROOM);
const browser = await chromium.launch({ executablePath: process.env.TOOLROUTE_CHROMIUM });
try {
  const page = await browser.newPage({ javaScriptEnabled: false });
  page.setDefaultTimeout(120_000);
  const press = (name) => Promise.all([page.waitForEvent("load"), page.getByRole("button", { name }).click()]);

  await page.goto(process.argv[2]);
  await page.locator("input[type=password]").fill(mailroom.owner_token);
  await press("Sign in");
  await page.goto(process.argv[2]);
  assert((await page.locator("main").innerText()).includes("Needs the owner"));
  await press("Grant");
} finally {
  await browser.close();
}
