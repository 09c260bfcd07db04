/**
 * Times the canvas in Chromium, and its layout beside elkjs. CATCHMENT_BINARY is a release build, CATCHMENT_EVENTS a file
 * of OpenLineage events on PostgreSQL tables, and CATCHMENT_DBT a dbt target folder. Roots are drawn at random, and the
 * server computes every answer afresh.
 */

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

import type { Page } from "@playwright/test";

import { event, table } from "../../end2end/support/events.ts";
import { type Portal, node, test } from "../../end2end/support/fixtures.ts";
import { crossings, layOut } from "./layouts.ts";

const GRAPHS = 5;
const ROUNDS = 3;
const HUB_READERS = 50_000;
const WIDE_COLUMNS = 2_000;
const GESTURE_STEPS = 120;

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`set ${name}`);
  return value;
}

async function repeated<T>(count: number, once: () => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  while (results.length < count) results.push(await once());
  return results;
}

async function compareLayouts({ page }: Portal, name: string, query: object): Promise<void> {
  await page.evaluate(readFileSync(createRequire(import.meta.url).resolve("elkjs/lib/elk.bundled.js"), "utf8"));
  const rounds = await repeated(ROUNDS, () => page.evaluate(layOut, query));
  const [{ cards, ours, elk }] = rounds;
  // ELK gets the better of its two ways of routing, on each count.
  const [own, theirs] = [median(rounds.map((one) => one.ours.milliseconds)), median(rounds.map((one) => Math.min(...one.elk.map((laid) => laid.milliseconds))))];
  const [crossed, elkCrossed] = [crossings(ours.routes), Math.min(...elk.map((laid) => crossings(laid.routes)))];
  console.log(
    `${name}: ${cards} cards, ${ours.routes.length} wires; ${own.toFixed(0)} ms against elkjs's ${theirs.toFixed(0)} (${(theirs / own).toFixed(1)} times); ` +
      `${crossed} crossings against ${elkCrossed} (${(crossed / elkCrossed).toFixed(2)} times)`,
  );
}

/** From the request for the page to the end of the first frame that holds all of it, and to its answering input. */
async function timeOpening(portal: Portal, name: string, path: string): Promise<void> {
  const rounds = await repeated(ROUNDS, async () => {
    await portal.page.goto("about:blank");
    await portal.open(path);
    return portal.page.evaluate(() => Promise.all((globalThis as unknown as { moments: Promise<number>[] }).moments));
  });
  const [painted, live] = [0, 1].map((moment) => median(rounds.map((round) => round[moment])).toFixed(0));
  console.log(`${name}: painted in ${painted} ms, live in ${live} ms`);
}

function noteMoments(): void {
  const after = (start: (done: () => void) => void): Promise<number> =>
    new Promise((resolve) => start(() => requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))));
  const painted = after((done) => document.addEventListener("readystatechange", done, { once: true }));
  const live = after((done) => new MutationObserver(done).observe(document, { subtree: true, attributeFilter: ["data-live"] }));
  Object.assign(globalThis, { moments: [painted, live] });
}

/** Counts frames as Chromium's own trace does. */
async function timeGesture(page: Page, name: string, step: (number: number) => Promise<void>): Promise<void> {
  const browser = page.context().browser()!;
  let requests = 0;
  page.on("request", () => requests++);
  await browser.startTracing(page, { categories: ["disabled-by-default-devtools.timeline.frame"] });
  for (let number = 0; number < GESTURE_STEPS; number++) await step(number);
  const { traceEvents } = JSON.parse((await browser.stopTracing()).toString()) as { traceEvents: { name: string }[] };
  const [drawn, dropped] = ["DrawFrame", "DroppedFrame"].map((kind) => traceEvents.filter((one) => one.name === kind).length);
  console.log(`${name}: ${drawn} frames drawn, ${dropped} dropped, ${requests} requests`);
}

async function timeGestures(page: Page, name: string): Promise<void> {
  await page.waitForTimeout(1_000);
  await page.mouse.move(1400, 300);
  await page.mouse.down();
  await timeGesture(page, `${name}, panning`, (number) => page.mouse.move(1400 - 8 * number, 300 + 4 * number));
  await page.mouse.up();
  await page.waitForTimeout(1_000);
  await timeGesture(page, `${name}, zooming`, (number) => page.mouse.wheel(0, number < GESTURE_STEPS / 2 ? 15 : -15));
}

test.beforeEach(async ({ page, portal }) => {
  await page.addInitScript(noteMoments);
  await portal.signIn("admin");
  await portal.open("/");
});

test("graphs of 1,000 nodes", async ({ page, portal, server }) => {
  const file = setting("CATCHMENT_EVENTS");
  server.cli("import", file);
  const events = readFileSync(file, "utf8").trim().split("\n");
  for (let graph = 0; graph < GRAPHS; ) {
    const { namespace, name } = JSON.parse(events[Math.floor(Math.random() * events.length)]).outputs[0];
    const root = `mcp:dataset:(postgres,${namespace.split("//")[1]},${name})`;
    // Waits for the search index and the labels, which would otherwise share the processor.
    await Promise.all(["search?q=a", "labels?kind=tag"].map((route) => server.api("GET", `/api/v1/${route}`)));
    const query = { subject: { node: root }, depth: 20 };
    const { cards } = await (await page.request.post(`${server.url}/portal/diagram`, { data: { query } })).json();
    if (cards.length < 1_000) continue;
    await compareLayouts(portal, name, query);
    await timeOpening(portal, name, node(root, { tab: "lineage", depth: "20" }));
    if (++graph < GRAPHS) continue;
    await timeGestures(page, "close up");
    await page.getByRole("button", { name: "Fit" }).click();
    await timeGestures(page, "all in view");
  }
});

test("a dbt project", async ({ page, portal, server }) => {
  server.cli("import", setting("CATCHMENT_DBT"), "--connection", "project");
  const { folders } = (await server.api("GET", "/api/v1/browse?connection=project")) as { folders: { name: string }[] };
  const opened = ['folder:"project"', ...folders.map(({ name }) => `folder:"project"/"${name}"`)];
  await compareLayouts(portal, "the whole project", { opened, filter: { connection: "project" } });
  const query = new URLSearchParams([...opened.map((key) => ["open", key]), ["only_connection", "project"]]);
  await timeOpening(portal, "the whole project", `/map?${query}`);
  await timeGestures(page, "the whole project");
});

test("a hub and a wide table", async ({ page, portal, server }) => {
  const readers = (of: string, count: number): object[] => Array.from({ length: count }, (_, number) => event(`${of}_${number}`, [of]));
  const columns = (count: number): string[] => Array.from({ length: count }, (_, number) => `column_${number}`);
  await server.emit([...readers("plain", 20), ...readers("hub", HUB_READERS)]);
  await server.emit([event("narrow", ["narrow_source"], columns(12)), event("wide", ["wide_source"], columns(WIDE_COLUMNS))]);
  await Promise.all(["search?q=a", "labels?kind=tag"].map((route) => server.api("GET", `/api/v1/${route}`)));
  for (const name of ["plain", "hub"]) await timeOpening(portal, name, node(table(name), { tab: "lineage" }));
  for (const name of ["plain", "hub"]) await timeOpening(portal, `${name}, impact`, node(table(name), { tab: "impact" }));
  for (const name of ["narrow", "wide"]) {
    await timeOpening(portal, `${name}, columns shown`, node(table(name), { tab: "lineage", cards: "full", columns: table(name) }));
    await timeOpening(portal, `${name}, one traced`, node(table(name), { tab: "lineage", trace: table(name), column: "column_7" }));
  }
  await page.route("**", (route) => route.continue());
  const [reply] = await Promise.all([page.waitForResponse("**/*.wasm"), portal.open("/")]);
  console.log(`WebAssembly: ${(await reply.request().sizes()).responseBodySize} bytes sent, ${(await reply.body()).length} unpacked`);
});
