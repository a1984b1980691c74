// Headless Chromium with JavaScript off, as the console's tests drive it.
// With TOOLROUTE_SCREENSHOTS set to a folder, each page that is checked leaves its pictures there.

import assert from "node:assert/strict";
import { chromium } from "playwright-core";

export const DESK = { width: 960, height: 600 };
export const PHONE = { width: 390, height: 700 };
const SMALL_PHONE = { width: 360, height: 700 };

/**
 * Runs `steps` with a function that makes a browser profile, which has cookies of its own.
 * @param {(profile: (options?: object) => Promise<Tab>) => Promise<void>} steps
 */
export async function withChromium(steps) {
  assert(process.env.TOOLROUTE_CHROMIUM, "TOOLROUTE_CHROMIUM is not set");
  const browser = await chromium.launch({ executablePath: process.env.TOOLROUTE_CHROMIUM });
  try {
    await steps(async (options = {}) => {
      const context = await browser.newContext({ javaScriptEnabled: false, viewport: DESK, ...options });
      context.setDefaultTimeout(120_000);
      return new Tab(await context.newPage());
    });
  } finally {
    await browser.close();
  }
}

export class Tab {
  /** @param {import("playwright-core").Page} page */
  constructor(page) {
    this.page = page;
  }

  /**
   * Opens another tab of this profile.
   * @param {string} url
   * @returns {Promise<Tab>}
   */
  async beside(url) {
    const tab = new Tab(await this.page.context().newPage());
    await tab.page.goto(url);
    return tab;
  }

  /**
   * Clicks a button or a link, and waits for the next page.
   * @param {string} name
   * @param {import("playwright-core").Locator} [within]
   */
  async press(name, within = this.page.locator("body")) {
    const target = within.getByRole("button", { name, exact: true }).or(within.getByRole("link", { name, exact: true }));
    await Promise.all([this.page.waitForEvent("load"), target.first().click()]);
  }

  /**
   * Clicks twice on a slow network. The server gets both forms, and the browser only the second answer.
   * @param {string} name
   * @param {import("playwright-core").Locator} [within]
   */
  async doubleClick(name, within = this.page.locator("body")) {
    const { page } = this;
    const button = within.getByRole("button", { name });
    // This waits until the button is active.
    await button.click({ trial: true });
    const box = await button.boundingBox();
    const click = () => page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
    const session = await page.context().newCDPSession(page);
    await session.send("Fetch.enable", { patterns: [{ resourceType: "Document", requestStage: "Response" }] });
    const answer = () => new Promise((resolve) => session.once("Fetch.requestPaused", resolve));
    for (let clicks = 0; clicks < 2; clicks++) {
      const [{ request }] = await Promise.all([answer(), click()]);
      assert.equal(request.method, "POST");
    }
    await Promise.all([page.waitForEvent("load"), session.send("Fetch.disable")]);
    await session.detach();
  }

  /**
   * Checks that the page has these words, and that nothing is cut off on a phone.
   * @param {string} name What to call its pictures.
   * @param {...string} words
   * @returns {Promise<string>} The page's text.
   */
  async shows(name, ...words) {
    const { page } = this;
    const text = await page.locator("body").innerText();
    words.forEach((word) => assert(text.includes(word), `${name} lacks "${word}":\n${text}`));
    await this.#photograph(name);
    await page.setViewportSize(SMALL_PHONE);
    const overflowing = await page.locator("html, header *, main *").evaluateAll((elements) => {
      const isCut = (element) =>
        element.checkVisibility() &&
        !element.closest(".who, .unseen, select") &&
        element.getBoundingClientRect().right > element.ownerDocument.documentElement.clientWidth;
      return elements.filter(isCut).map((element) => element.outerHTML.slice(0, 100));
    });
    assert.deepEqual(overflowing, [], `${name} is wider than a phone`);
    await page.setViewportSize(PHONE);
    await this.#photograph(`${name}-phone`);
    await page.setViewportSize(DESK);
    return text;
  }

  /** @param {string} name */
  async #photograph(name) {
    const folder = process.env.TOOLROUTE_SCREENSHOTS;
    for (const colorScheme of folder ? ["dark", "light"] : []) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.screenshot({ path: `${folder}/${name}-${colorScheme}.png`, fullPage: true, animations: "disabled" });
    }
  }
}
