// Clicks twice at one point, on each link and button of each of the mailroom's pages, at a desktop's
// and a phone's size. No form may be sent that one click would not send.
// Each link and button gets one of the gaps, in turn. With TOOLROUTE_SOAK set, it gets them all.
// MAILROOM holds the server's URL, its program and its database's URL, as JSON.
// The mail server loses its reply to each message.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { DESK, PHONE, withChromium } from "./browser.js";

/**
 * @typedef {import("playwright-core").Page} Page
 * @typedef {import("playwright-core").CDPSession} Session
 */
/**
 * @typedef {object} Control
 * @property {string} text
 * @property {number} nth Its place among the controls with this text.
 * @property {number} index Its place among all.
 * @property {string | null} form The path that it posts to.
 */
/**
 * @typedef {object} Scene
 * @property {(workspace: Workspace) => Promise<string> | string} make Gives the page's path.
 * @property {(page: Page, workspace: Workspace) => Promise<void>} [fill] Prepares the page once it is open.
 */

const { url, program, database } = JSON.parse(process.env.MAILROOM);
const GAPS = [100, 150, 200, 250, 300, 350, 400, 450, 500];
/** How long a page's buttons are inactive. Two clicks that a busy machine put further apart are no double click. */
const INACTIVE_MS = 700;
const TABS = 4;
const CONTROLS = "a:visible, button:visible, summary:visible";

/** @type {(...words: string[]) => Promise<string>} */
const operator = async (...words) =>
  (await promisify(execFile)(program, words, { env: { DATABASE_URL: database } })).stdout.trim();

/** @type {(path: string, body: object, token?: string) => Promise<object>} */
async function post(path, body, token = "") {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  return (await fetch(url + path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

/** A workspace of its own for one tab, in which its owner is signed in. */
class Workspace {
  #calls = 0;

  /**
   * @param {Page} page
   * @param {Record<string, string>} seed
   */
  constructor(page, seed) {
    Object.assign(this, { page, seed });
  }

  /** @type {(path: string, fields: object, from?: string) => Promise<void>} */
  async submit(path, fields, from = "/console") {
    const { request } = this.page;
    const [, csrf] = (await (await request.get(url + from)).text()).match(/name="csrf" value="(.*?)"/);
    assert.equal((await request.post(url + path, { form: { csrf, ...fields }, maxRedirects: 0 })).status(), 303);
  }

  /** @type {() => Promise<void>} */
  signIn = () => this.submit("/console/sign-in", { password: this.seed.owner_token }, "/console/sign-in");

  /** @type {(tool: string, args: object) => Promise<string>} Gives the action's path. */
  async propose(tool, args) {
    const call = { tool, arguments: args, task: "chat", purpose: "Tidy up" };
    return `/console/actions/${(await post("/v1/assistant/calls", call, this.seed.workspace_key)).action_id}`;
  }

  /** @type {() => Promise<string>} */
  deletion = () => this.propose("delete_inbox", { inbox_id: `inb_${this.#calls++}` });

  /** @type {(text?: string) => Promise<string>} */
  letter = (text = "Hello") =>
    this.propose("send_message", { inbox_id: this.seed.inbox_id, to: ["lee@example.com"], subject: `${this.#calls++}`, text });

  /** @type {(action: string) => Promise<string>} */
  async granted(action) {
    await this.submit(`${action}/grant`, {});
    return action;
  }

  /** @type {() => Promise<string>} Gives the operation's path. */
  async uncertain() {
    const action = await this.granted(await this.letter());
    await post(`${action.replace("console", "v1/assistant")}/resume`, {}, this.seed.workspace_key);
    return (await (await this.page.request.get(url + action)).text()).match(/\/console\/operations\/op_\w+/)[0];
  }
}

/** @type {(page: Page) => Promise<void>} */
const activate = (page) => page.locator("html").evaluate((html) => html.getAnimations({ subtree: true }).forEach((it) => it.finish()));

/** @type {(page: Page) => Promise<void>} */
async function fillClaim(page) {
  const { workspace_id } = await post("/v1/register", {});
  await page.getByLabel("Claim code").fill(await operator("claim", workspace_id));
  await page.getByLabel("Your name").fill("Sam");
}

/** @type {(path: string, ...steps: ((workspace: Workspace) => Promise<string>)[]) => Scene} */
const after = (path, ...steps) => ({
  async make(workspace) {
    for (const step of steps) await step(workspace);
    return path;
  },
});

/** @type {Record<string, Scene>} */
const SCENES = {
  "pending list": after("/console/actions?state=pending", ...Array(4).fill((it) => it.deletion())),
  overview: after("/console", (it) => it.uncertain(), (it) => it.letter("Line\n".repeat(40)), (it) => it.deletion()),
  "uncertain operation": {
    make: (it) => it.uncertain(),
    async fill(page) {
      for (const field of await page.locator("main input[required]").all()) await field.fill("Q1");
    },
  },
  "allowed repeat": {
    async make(it) {
      const operation = await it.uncertain();
      await it.submit(`${operation}/allow-repeat`, { allowances: 0 });
      return operation;
    },
  },
  operations: after("/console/operations", (it) => it.uncertain(), (it) => it.uncertain()),
  card: { make: (it) => it.deletion() },
  "granted action": { make: async (it) => it.granted(await it.letter()) },
  "not found": after("/console/actions/none"),
  "sign-in": { make: () => "/console/sign-in", fill: (page, it) => page.getByLabel("Owner token").fill(it.seed.owner_token) },
  claim: { make: () => "/console/claim", fill: fillClaim },
  claimed: {
    make: () => "/console/claim",
    async fill(page) {
      await fillClaim(page);
      await activate(page);
      await Promise.all([page.waitForEvent("load"), page.getByRole("button").click()]);
    },
  },
};

/**
 * The page's controls. Those that post a form come last, since they change the page.
 * @param {Page} page
 * @returns {Promise<Control[]>}
 */
async function controlsOf(page) {
  const found = await page.locator(CONTROLS).evaluateAll((all) =>
    all.map((it) => ({ text: it.textContent, form: it.form?.method === "post" ? it.form.getAttribute("action") : null })),
  );
  const numbered = found.map((it, index) => ({ ...it, index, nth: found.slice(0, index).filter(({ text }) => text === it.text).length }));
  return numbered.sort((one, other) => Boolean(one.form) - Boolean(other.form));
}

/**
 * Whatever the layout, no button may take a click at the end of the longest gap, and each must look so.
 * @param {Page} page
 * @param {Session} session
 * @param {() => Promise<void>} open
 */
async function assertInactiveAtFirst(page, session, open) {
  await session.send("Animation.enable");
  await session.send("Animation.setPlaybackRate", { playbackRate: 0 });
  await open();
  const active = await page.locator("button, .button").evaluateAll((buttons, gap) => {
    const isActive = (button) => {
      button.getAnimations().forEach((animation) => (animation.currentTime = gap));
      const style = button.computedStyleMap();
      return `${style.get("pointer-events")}` !== "none" || style.get("opacity").value > 0.5;
    };
    return buttons.filter(isActive).map((button) => button.textContent);
  }, GAPS.at(-1));
  await session.send("Animation.setPlaybackRate", { playbackRate: 1 });
  await session.send("Animation.disable");
  assert.deepEqual(active, [], `${page.url()} has buttons that are active at once`);
}

/**
 * Gives what went wrong, if anything did, and how far apart the clicks really were.
 * @param {Page} page
 * @param {Session} session
 * @param {Control} control
 * @param {number} gap
 * @returns {Promise<{ fault?: string, took: number }>}
 */
async function clickTwice(page, session, { text, nth }, gap) {
  const { form, index } = (await controlsOf(page)).find((it) => it.text === text && it.nth === nth);
  await activate(page);
  const [x, y, isFold] = await page.locator(CONTROLS).nth(index).evaluate((control) => {
    control.scrollIntoView({ block: "nearest" });
    const [box] = control.getClientRects();
    return [box.x + box.width / 2, box.y + box.height / 2, control.matches("summary")];
  });
  const requests = [];
  const note = (request) => request.isNavigationRequest() && requests.push(request);
  page.on("request", note);
  // Each control but a fold loads something.
  let isLoading = !isFold;
  session.removeAllListeners();
  session.on("Page.frameStartedLoading", () => (isLoading = true));
  session.on("Page.frameStoppedLoading", () => (isLoading = requests.length === 0 && !isFold));

  const start = performance.now();
  await Promise.all([page.mouse.click(x, y), sleep(gap)]);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  const took = performance.now() - start;

  do await sleep(80);
  while (isLoading && performance.now() - start < 60_000);
  assert(!isLoading, `"${text}" on ${page.url()} led nowhere, after ${requests.length} requests`);
  page.off("request", note);
  const answer = await requests.at(-1)?.response();
  const sent = new Set(requests.filter((request) => request.method() === "POST").map((request) => new URL(request.url()).pathname));
  if ([...sent].join() !== (form ?? "")) return { fault: `sent [${[...sent]}]`, took };
  if (form && answer?.status() >= 400) return { fault: `ended on a ${answer.status()}`, took };
  const losesToken = form === "/console/claim" && requests.some((request) => request.method() === "GET");
  return { fault: losesToken ? "left the page with the owner's token" : undefined, took };
}

const faults = [];
let turn = 0;

/**
 * @param {Page} page
 * @param {string} name
 * @param {Scene} scene
 */
async function tryEachControl(page, name, scene) {
  const workspace = new Workspace(page, JSON.parse(await operator("seed")));
  let path;
  const open = async () => {
    path ??= await workspace.signIn().then(() => scene.make(workspace));
    await page.goto(url + path);
    await scene.fill?.(page, workspace);
  };
  const session = await page.context().newCDPSession(page);
  await session.send("Page.enable");
  await assertInactiveAtFirst(page, session, open);
  for (const control of await controlsOf(page)) {
    for (const gap of process.env.TOOLROUTE_SOAK ? GAPS : [GAPS[turn % GAPS.length]]) {
      turn++;
      for (let tries = 1; ; tries++) {
        await open();
        const { fault, took } = await clickTwice(page, session, control, gap);
        if (fault || control.form) path = undefined;
        if (fault && took > INACTIVE_MS && tries < 10) continue;
        if (fault) faults.push(`${name}, ${page.viewportSize().width} px, "${control.text}", ${gap} ms: ${fault}`);
        break;
      }
    }
  }
}

await withChromium(async (profile) => {
  const jobs = Object.entries(SCENES).flatMap((scene) => [DESK, PHONE].map((viewport) => [viewport, ...scene]));
  const work = async () => {
    for (let job; (job = jobs.shift()); ) {
      const [viewport, name, scene] = job;
      const { page } = await profile({ viewport });
      await tryEachControl(page, name, scene);
      await page.context().close();
    }
  };
  await Promise.all(Array.from({ length: TABS }, work));
});
console.log(`${turn} double clicks`);
assert.deepEqual(faults, []);
