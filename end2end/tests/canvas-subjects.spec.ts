import { event, table } from "../support/events.ts";
import { expect, node, test } from "../support/fixtures.ts";

const numbered = (name, count) => Array.from({ length: count }, (_, number) => `${name}_${100 + number}`);

test.beforeEach(({ portal }) => portal.signIn("admin"));

test("a hub opens with twenty, and the rest are searched and added", async ({ page, portal, server, canvas }) => {
  await server.emit(numbered("reader", 200).map((name) => event(name, ["hub"])));
  await portal.open(node(table("hub"), { tab: "lineage" }));
  await expect(canvas.titles).toHaveText(["hub", ...numbered("reader", 20), "180 more"]);
  await page.getByRole("button", { name: "Show 180 more downstream of hub" }).click();
  await canvas.panel.getByRole("searchbox").pressSequentially("277");
  await expect(canvas.panel.getByRole("listitem")).toHaveCount(1);
  await canvas.panel.getByRole("button", { name: "Add reader_277" }).press("Enter");
  await expect(canvas.titles).toContainText(["reader_277", "179 more"]);
  await expect(canvas.panel.getByRole("searchbox")).toHaveValue("277");
  await canvas.panel.getByRole("button", { name: "Fold them" }).click();
  await expect(canvas.titles).toHaveText(["hub"]);
});

test("a wide table shows a few columns, and any can be found and traced", async ({ portal, server, canvas }) => {
  await server.emit([event("wide", ["source"], numbered("c", 2000))]);
  await portal.open(node(table("wide"), { tab: "lineage", cards: "full", columns: table("wide") }));
  await canvas.card("wide").getByRole("button", { name: "1,988 more" }).click();
  await canvas.panel.getByRole("searchbox").fill("1999");
  await canvas.panel.getByRole("button", { name: "Trace c_1999" }).click();
  await expect(canvas.graph.locator("#picture .column")).toHaveText(["c_1999", "c_1999"]);
});

test("As of redraws a past moment, and Compare marks what came and went", async ({ page, portal, server, canvas }) => {
  await server.emit([event("t", ["old", "kept"])]);
  // The form takes whole seconds.
  await page.waitForTimeout(1100);
  const then = new Date().toISOString().slice(0, 19).replace(/:00$/, "");
  await server.emit([event("t", ["new", "kept"])]);
  await portal.open(node(table("t"), { tab: "lineage" }));

  await page.getByRole("button", { name: "As of now" }).click();
  await page.getByLabel("As of (UTC)").fill(then);
  await page.keyboard.press("Enter");
  await expect(canvas.titles).toHaveText(["t", "kept", "old"]);
  await page.getByRole("button", { name: /^As of 2/ }).press("Enter");
  await page.getByLabel("As of (UTC)").clear();
  await page.getByLabel("Compare with (UTC)").fill(then);
  await page.getByRole("button", { name: "Apply" }).click();
  await expect(canvas.card("new").locator(".mark")).toHaveText("Added");
  await expect(canvas.card("old").locator(".mark")).toHaveText("Removed");
  await expect(page.getByText("1 edge added and 1 removed")).toBeVisible();

  await page.getByRole("button", { name: "→ now" }).click();
  await page.getByRole("button", { name: "Back to now" }).click();
  await page.getByRole("button", { name: "As of now" }).click();
  await page.getByRole("group", { name: "As of" }).getByRole("button", { name: "a week ago" }).click();
  await page.getByRole("button", { name: "Apply" }).click();
  await expect(page.getByText("The catalog knew none of this at that moment")).toBeVisible();
});

test("members of a group fold into one card, and the group has a canvas of its own", async ({ page, portal, server, canvas }) => {
  const sources = numbered("raw", 4);
  await server.emit([event("t", [...sources, "other"])]);
  await server.api("POST", "/api/v1/curation/bulk", { references: [...sources, "t"].map(table), aspect: "groups", add: ["Landing"] });
  await portal.open(node(table("t"), { tab: "lineage" }));
  await page.getByRole("button", { name: "Filter" }).click();
  await page.getByRole("link", { name: "By group" }).click();
  await page.keyboard.press("Escape");
  await expect(canvas.titles).toHaveText(["t", "other", "Landing"]);
  await canvas.click("Landing", 2);
  await canvas.face("raw_102").press("Enter");
  await canvas.panel.getByRole("button", { name: "Fold Landing" }).click();
  await expect(canvas.titles).toHaveText(["t", "other", "Landing"]);

  await portal.open("/label?kind=group&name=Landing");
  await page.getByRole("link", { name: "Lineage", exact: true }).click();
  await expect(canvas.titles).toHaveCount(5);
  await expect(canvas.graph.locator("#picture .canvas-wire")).toHaveCount(4);
});

test("the map opens from connections to schemas to datasets", async ({ page, portal, canvas }) => {
  await portal.open("/");
  await page.getByRole("link", { name: "Lineage map" }).click();
  await expect(canvas.titles).toContainText(["lake", "shop", "stream", "warehouse"]);
  await canvas.click("warehouse", 2);
  await canvas.face("dw.marts").press("Enter");
  await canvas.panel.getByRole("button", { name: "Unfold" }).press("Enter");
  await canvas.face("store_scorecard").press("Enter");
  await canvas.panel.getByRole("link", { name: "Open" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("store_scorecard");
});

test("names stay text in the picture and its exports", async ({ portal, server, canvas }) => {
  const name = "=<b>&amp;</b>\u0001";
  await server.emit([event("t", [name])]);
  await portal.open(node(table("t"), { tab: "lineage" }));
  await expect(canvas.titles).toHaveText(["t", name]);
  expect((await canvas.export("SVG")).toString()).toContain(">=&lt;b&gt;&amp;amp;&lt;/b&gt;\ufffd<");
  expect((await canvas.export("PNG")).length).toBeGreaterThan(1000);
  expect((await canvas.export("CSV")).toString()).toContain(`\n'${name},`);
  expect((await canvas.export("Mermaid")).toString()).not.toContain("<");
});
