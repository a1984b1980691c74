// The console as any API gets it: under a path with a parameter, on two replicas, with its own form tokens.
// CONSOLE holds its URL, a pending action and a completed refund of the tenant `acme`, as JSON.
// The cookie `who` stands for a sign-in.

import assert from "node:assert/strict";
import { withChromium } from "./browser.js";

const { url, action, refund } = JSON.parse(process.env.CONSOLE);

await withChromium(async (profile) => {
  /** @type {(who: string) => Promise<import("./browser.js").Tab>} */
  const signedIn = async (who) => {
    const tab = await profile();
    await tab.page.context().addCookies([{ name: "who", value: who, url: new URL(url).origin }]);
    await tab.page.goto(url);
    return tab;
  };

  const stranger = await signedIn("other/Cy");
  await stranger.shows("nested-empty", "Nothing waits for a decision", "None yet");
  for (const path of [`actions/${action}`, `operations/${refund}`]) {
    assert.equal((await stranger.page.goto(`${url}/${path}`)).status(), 404);
  }

  const colleague = await signedIn("acme/Di");
  const boss = await signedIn("acme/Bo");
  await boss.shows("nested-overview", "Pay someone.", "Cy Young", "POST /payments");
  const background = () => boss.page.locator("body").evaluate((body) => body.computedStyleMap().get("background-color").toString());
  const light = await background();
  await boss.page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
  await boss.page.emulateMedia({ colorScheme: "light" });

  await boss.doubleClick("Refuse");
  assert.equal(boss.page.url(), `${url}/actions/${action}`);
  await boss.shows("nested-refused", "Refused by Bo");
  await colleague.press("Grant");
  await colleague.shows("nested-stale", "your decision was not recorded", "Refused by Bo");

  await boss.press("Operations");
  await boss.press("refund");
  await boss.doubleClick("Allow one repeat");
  const allowed = await boss.shows("nested-repeat", "One call with the same effect can run");
  assert.equal(allowed.match(/Bo allowed one repeat/g).length, 1);
  await boss.doubleClick("Withdraw the allowance");
  assert(!(await boss.shows("nested-withdrawn", "Bo withdrew that.")).includes("Nothing was withdrawn"));
  await boss.press("Allow one repeat");
});
