// Clicks twice at one point, on each link and button of each of the mailroom's pages, at a desktop's
// and a phone's size. No form may be sent that one click would not send.
// Each link and button gets one of the gaps, in turn. With TOOLROUTE_SOAK set, it gets them all.
// MAILROOM holds the server's URL, its program and its database's URL, as JSON.
// The mail server loses its reply to each message.

// Locators would take most of the time, since each new page must load their script.
/* global document */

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
 * @property {string} text Without its ids and numbers.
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
const CONTROLS = "a, button, summary";

/** @type {(...words: string[]) => Promise<string>} */
const operator = async (...words) =>
  (await promisify(execFile)(program, words, { env: { DATABASE_URL: database } })).stdout.trim();

/** @type {(path: string, body: object, token?: string) => Promise<object>} */
async function post(path, body, token = "") {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  return (await fetch(url + path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

/** A workspace of its own for one scene, in which its owner is signed in. */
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
const activate = (page) => page.evaluate(() => document.getAnimations().forEach((it) => it.finish()));

/** @type {(page: Page, text: string) => Promise<void>} Gives each required field this text. */
const fill = (page, text) =>
  page.evaluate((value) => document.querySelectorAll("main [required]").forEach((it) => (it.value = value)), text);

/** @type {(page: Page) => Promise<void>} */
const fillFindings = (page) => fill(page, "Q1");

/** @type {(page: Page) => Promise<void>} The code also serves as the owner's name. */
const fillClaim = async (page) => fill(page, await operator("claim", (await post("/v1/register", {})).workspace_id));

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
  "uncertain operation": { make: (it) => it.uncertain(), fill: fillFindings },
  "allowed repeat": {
    async make(it) {
      const operation = await it.uncertain();
      await it.submit(`${operation}/allow-repeat`, { allowances: 0 });
      return operation;
    },
    fill: fillFindings,
  },
  operations: after("/console/operations", (it) => it.uncertain(), (it) => it.uncertain()),
  card: { make: (it) => it.deletion() },
  "granted action": { make: async (it) => it.granted(await it.letter()) },
  "not found": after("/console/actions/none"),
  "sign-in": { make: () => "/console/sign-in", fill: (page, it) => fill(page, it.seed.owner_token) },
  claim: { make: () => "/console/claim", fill: fillClaim },
  claimed: {
    make: () => "/console/claim",
    async fill(page) {
      await fillClaim(page);
      await Promise.all([page.waitForEvent("load"), page.evaluate(() => document.forms[0].submit())]);
    },
  },
};

/**
 * The page's controls. Those that post a form come last, since they change the page.
 * @param {Page} page
 * @returns {Promise<Control[]>}
 */
async function controlsOf(page) {
  const found = await page.evaluate((selector) => {
    const formOf = (it) => (it.form?.method === "post" ? it.form.getAttribute("action") : null);
    const all = [...document.querySelectorAll(selector)];
    return all.flatMap((it, index) => (it.checkVisibility() ? [{ text: it.textContent, index, form: formOf(it) }] : []));
  }, CONTROLS);
  const general = found.map((it) => ({ ...it, text: it.text.replace(/\w*[_\d]\w*/g, "#") }));
  return general.sort((one, other) => Boolean(one.form) - Boolean(other.form));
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
  const active = await page.evaluate((gap) => {
    const isActive = (button) => {
      button.getAnimations().forEach((animation) => (animation.currentTime = gap));
      const style = button.computedStyleMap();
      return `${style.get("pointer-events")}` !== "none" || style.get("opacity").value > 0.5;
    };
    return [...document.querySelectorAll("button, .button")].filter(isActive).map((button) => button.textContent);
  }, GAPS.at(-1));
  await session.send("Animation.setPlaybackRate", { playbackRate: 1 });
  await session.send("Animation.disable");
  assert.deepEqual(active, [], `${page.url()} has buttons that are active at once`);
}

/**
 * Gives what went wrong, if anything did, and whether a busy machine can explain that.
 * @param {Page} page
 * @param {Session} session
 * @param {Control} control
 * @param {number} gap
 * @returns {Promise<{ fault?: string, isUnsure?: boolean }>}
 */
async function clickTwice(page, session, { text, index }, gap) {
  const found = (await controlsOf(page)).find((it) => it.text === text && it.index === index);
  // An earlier try whose clicks were far apart may have sent a form too late to be seen.
  if (!found) return { fault: "is not on the page", isUnsure: true };
  const { form } = found;
  await activate(page);
  const [x, y, stays] = await page.evaluate(([selector, index]) => {
    const control = document.querySelectorAll(selector)[index];
    control.scrollIntoView({ block: "nearest" });
    const [box] = control.getClientRects();
    return [box.x + box.width / 2, box.y + box.height / 2, control.matches("summary, [download]")];
  }, [CONTROLS, index]);
  const requests = [];
  const note = (request) => request.isNavigationRequest() && requests.push(request);
  page.on("request", note);
  // Each control but a fold and a download loads a page.
  let isLoading = !stays;
  session.removeAllListeners();
  session.on("Page.frameStartedLoading", () => (isLoading = true));
  session.on("Page.frameStoppedLoading", () => (isLoading = requests.length === 0 && !stays));

  const start = performance.now();
  await Promise.all([page.mouse.click(x, y), sleep(gap)]);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  const took = performance.now() - start;

  do await sleep(80);
  while (isLoading && performance.now() - start < 60_000);
  page.off("request", note);
  if (isLoading) return { fault: "led nowhere" };
  const sent = [...new Set(requests.filter((it) => it.method() === "POST").map((it) => new URL(it.url()).pathname))].join();
  const status = (await requests.at(-1)?.response())?.status();
  const isUnsure = took > INACTIVE_MS;
  if (sent !== (form ?? "")) return { fault: `sent [${sent}]`, isUnsure };
  if (form && status >= 400) return { fault: `ended on a ${status}`, isUnsure };
  const losesToken = form === "/console/claim" && requests.some((it) => it.method() === "GET");
  return losesToken ? { fault: "left the page with the owner's token", isUnsure } : {};
}

/**
 * On a busy machine, the last try's second click can follow its link only now, and interrupt this visit.
 * The visit is then still on its way, and would interrupt in its turn one that began at once.
 * @param {Page} page
 * @param {string} path
 */
async function visit(page, path) {
  for (let tries = 1; ; tries++) {
    try {
      return await page.goto(url + path);
    } catch (error) {
      if (tries === 10 || !/interrupted by another navigation|ERR_ABORTED/.test(error.message)) throw error;
      await sleep(tries * 1000);
    }
  }
}

const faults = [];
let turn = 0;

/**
 * @param {Page} page
 * @param {string} name
 * @param {Scene} scene
 */
async function tryEachControl(page, name, scene) {
  let workspace, path;
  const open = async () => {
    // A scene that was changed is made again in a new workspace, so that each control is where it was.
    if (!path) {
      workspace = new Workspace(page, JSON.parse(await operator("seed")));
      path = await workspace.signIn().then(() => scene.make(workspace));
    }
    await visit(page, path);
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
        const { fault, isUnsure } = await clickTwice(page, session, control, gap);
        if (fault || control.form) path = undefined;
        if (isUnsure && tries < 10) continue;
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
