import { MARGIN, SALES, expect, node, test } from "../support/fixtures.ts";

const near = (place) => place.map((value) => expect.closeTo(value, -0.5));

test.beforeEach(async ({ portal }) => {
  await portal.signIn("admin");
  await portal.open(node(SALES, { tab: "lineage" }));
});

test("Compact and Full keep the selected card in place, and a copied address restores the view", async ({ page, portal, canvas }) => {
  await canvas.click("raw.orders");
  await expect(canvas.panel).toContainText("A nightly copy of the shop's orders table.");
  const before = await canvas.place("raw.orders");

  await page.getByRole("link", { name: "Full" }).click();
  const orders = canvas.graph.locator(".canvas-card", { hasText: "warehouse / dw.raw" }).filter({ has: page.getByRole("button", { name: "orders", exact: true }) });
  await expect(orders).toContainText("team:platform");
  await page.getByRole("link", { name: "Compact" }).press("Enter");
  await expect.poll(() => canvas.place("raw.orders")).toEqual(near(before));

  await canvas.click("sales");
  const root = await canvas.place("sales");
  await page.getByRole("link", { name: "Full" }).click();
  await canvas.card("sales").getByRole("button", { name: "8 columns" }).click();
  await expect(canvas.card("sales")).toContainText("sold_on");
  await expect.poll(() => canvas.place("sales")).toEqual(near(root));
  await page.mouse.wheel(0, 200);
  await expect(page).toHaveURL(/view=-?\d+_-?\d+_0\.[0-6]/);
  const zoomed = await canvas.place("sales");

  await portal.open(page.url());
  await expect(canvas.card("sales")).toContainText("sold_on");
  await expect(canvas.panel.getByRole("heading", { level: 2 })).toHaveText("sales");
  expect(await canvas.place("sales")).toEqual(near(zoomed));
});

test("depth and direction choose what is drawn, and the address takes any depth", async ({ page, portal, canvas }) => {
  await expect(canvas.titles).toHaveCount(12);
  await expect(page.getByLabel("Depth").getByRole("option")).toHaveCount(20);
  await page.getByLabel("Depth").focus();
  await page.keyboard.press("Home");
  await expect(canvas.titles).toHaveCount(6);
  await page.getByRole("link", { name: "Upstream" }).click();
  await expect(canvas.titles).toHaveText(["sales", "order_items", "orders"]);
  await page.goBack();
  await expect(canvas.titles).toHaveCount(6);

  await portal.open(node(SALES, { tab: "lineage", depth: "9".repeat(30) }));
  await expect(canvas.titles).toHaveCount(12);
  await portal.open(node(SALES, { tab: "lineage", as_of: "yesterday" }));
  await expect(page.getByRole("alert")).toContainText('"yesterday" for as_of');
});

test("dragging, the wheel, the minimap and the keys all move the view, and Fit brings it back", async ({ page, canvas }) => {
  await page.getByRole("button", { name: "Fit" }).click();
  const [x, y] = await canvas.place("sales");
  const width = async () => (await canvas.face("sales").boundingBox()).width;
  const fitted = await width();
  await page.mouse.move(900, 820);
  await page.mouse.down();
  await page.mouse.move(800, 760, { steps: 4 });
  await page.mouse.up();
  await expect.poll(() => canvas.place("sales")).toEqual(near([x - 100, y - 60]));
  await page.mouse.wheel(0, -300);
  await expect.poll(width).toBeGreaterThan(fitted * 1.3);

  await canvas.graph.press("0");
  await canvas.graph.press("ArrowRight");
  await expect.poll(() => canvas.place("sales")).toEqual(near([x - 80, y]));
  await canvas.graph.press("-");
  await expect.poll(width).toBeLessThan(fitted * 0.9);
  await page.getByRole("button", { name: "Zoom in" }).click();
  await page.locator(".minimap").click({ position: { x: 20, y: 56 } });
  await expect.poll(async () => (await canvas.place("sales"))[0]).toBeGreaterThan(x + 200);
  await page.getByRole("button", { name: "Fit" }).press("Enter");
  await expect.poll(() => canvas.place("sales")).toEqual(near([x, y]));
});

test("two fingers pinch", async ({ page, canvas }) => {
  const { width } = await canvas.face("sales").boundingBox();
  const session = await page.context().newCDPSession(page);
  const touch = (type, xs) => session.send("Input.dispatchTouchEvent", { type, touchPoints: xs.map((x) => ({ x, y: 350 })) });
  await touch("touchStart", [750, 850]);
  await touch("touchMove", [700, 900]);
  await touch("touchEnd", []);
  await expect.poll(async () => (await canvas.face("sales").boundingBox()).width).toBeGreaterThan(width * 1.5);
});

test("a handle adds a card's neighbours and then folds them, and the card stays put", async ({ page, canvas }) => {
  const before = await canvas.place("supplier_margin");
  await page.getByRole("button", { name: "Show 2 more upstream of supplier_margin" }).click();
  await expect(canvas.card("supplier_quotes")).toContainText("Checks failed");
  await expect.poll(() => canvas.place("supplier_margin")).toEqual(near(before));
  await page.getByRole("button", { name: "Fold what is upstream of supplier_margin" }).click();
  await expect(canvas.titles).toHaveCount(12);

  await canvas.face("sales").press("Shift+ArrowLeft");
  await expect(canvas.titles).toHaveCount(7);
  await expect(canvas.face("sales")).toBeFocused();
  await page.keyboard.press("Shift+ArrowLeft");
  await expect(canvas.titles).toHaveCount(12);
});

test("hovering lights the path through a card", async ({ page, canvas }) => {
  await canvas.card("churn_scores").locator(".title").hover();
  const lit = await page.locator('.lit use[href^="#card"]').first().waitFor({ state: "attached" }).then(() =>
    page.locator('.lit use[href^="#card"]').evaluateAll((all) => all.map((one) => document.querySelector(`${one.getAttribute("href")} .title`).textContent)),
  );
  expect(lit.toSorted()).toEqual(["checkout", "churn_scores", "customer_value", "public.order_items", "public.orders", "raw.order_items", "raw.orders", "sales"]);
});

test("arrow keys move along edges, and a double click or Shift+Enter starts from another card", async ({ page, canvas }) => {
  await canvas.face("sales").focus();
  for (const key of ["ArrowRight", "ArrowDown", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  await expect(canvas.panel.getByRole("heading", { level: 2 })).toHaveText("board_pack.parquet");
  await page.keyboard.press("Escape");
  await expect(canvas.panel).toBeHidden();
  await page.keyboard.press("Shift+Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("board_pack.parquet");
  await expect(canvas.titles.first()).toHaveText("board_pack.parquet");
  await canvas.click("supplier_margin", 2);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("supplier_margin");
  await expect(canvas.card("price_sheet.csv")).toBeAttached();
});

test("an edge tells its writer, person, time and SQL", async ({ page, canvas }) => {
  const [[left, y], [right]] = [await canvas.place("sales"), await canvas.place("store_scorecard")];
  await page.mouse.click((left + right) / 2, y + 8);
  await expect(canvas.panel).toContainText("sales → store_scorecard");
  await expect(canvas.panel).toContainText(/acme\.store_scorecard.*as admin, last seen \d hours? ago.*count\(DISTINCT order_id\)/s);

  await canvas.face("campaign_audience.csv").press("Enter");
  await canvas.panel.getByRole("button", { name: "About the edge from customer_value" }).press("Enter");
  await expect(canvas.panel).toContainText("The last run of a job that writes it failed.");
});

test("a column is traced to the end, with its expressions, its joins and its gaps", async ({ page, canvas }) => {
  await page.getByRole("link", { name: "Full" }).click();
  await expect(canvas.card("sales")).toContainText("8 columns");
  await canvas.face("sales").press("Shift+ArrowDown");
  const revenue = canvas.card("sales").getByRole("button", { name: "revenue" });
  await revenue.waitFor();
  const before = await canvas.place("sales");
  await revenue.click();

  await expect(page.getByRole("group", { name: "Column trace" })).toContainText("sales.revenue");
  await expect.poll(() => canvas.place("sales")).toEqual(near(before));
  await expect(canvas.card("sales").locator(".column")).toHaveText(["revenue"]);
  await expect(canvas.graph.locator("#picture .caption")).toContainText(["quantity * unit_price"]);
  await expect(canvas.card("churn_scores")).toContainText("May be affected");
  await expect(page.getByRole("list", { name: "Legend" }).getByRole("listitem")).toContainText(["Join", "No column lineage"]);
  await page.getByRole("link", { name: "Values only" }).click();
  await expect(canvas.graph.locator("#picture .indirect")).toHaveCount(0);
  await page.getByRole("button", { name: "Stop tracing" }).click();
  await expect(canvas.card("sales")).toContainText("sold_on");

  await canvas.face("store_scorecard").press("Enter");
  await canvas.panel.getByRole("button", { name: "Trace orders" }).press("Enter");
  await expect(page.getByRole("group", { name: "Column trace" })).toContainText("store_scorecard.orders");
});

test("Find steps through matches, and Filter keeps the way to what passes", async ({ page, canvas }) => {
  await page.getByLabel("Find on the canvas").pressSequentially("S.C");
  await expect(page.getByText("0 found")).toBeVisible();
  await page.getByLabel("Find on the canvas").fill("score");
  await expect(page.locator(".found")).toHaveCount(2);
  for (const name of ["store_scorecard", "churn_scores"]) {
    await page.keyboard.press("Enter");
    await expect(canvas.panel.getByRole("heading", { level: 2 })).toHaveText(name);
  }

  await page.getByRole("button", { name: "Filter" }).press("Enter");
  await page.getByLabel("Connection").selectOption("lake");
  await page.getByLabel("Owner").selectOption("team:growth");
  await expect(canvas.titles).toHaveText(["sales", "customer_value", "campaign_audience.csv"]);
  await page.getByRole("link", { name: "Clear all" }).click();
  await expect(canvas.titles).toHaveCount(12);
  await page.keyboard.press("Escape");
  await expect(page.getByLabel("Kind")).toBeHidden();
});

test("each export holds what is on the screen", async ({ page, portal, canvas }) => {
  await portal.open(node(MARGIN, { tab: "lineage", trace: MARGIN, column: "department", follow: "values" }));
  const titles = await canvas.titles.allTextContents();
  expect(titles).toHaveLength(4);
  const svg = (await canvas.export("SVG")).toString();
  const exported = await page.evaluate((text) => [...new DOMParser().parseFromString(text, "image/svg+xml").querySelectorAll(".title")].map((one) => [one.textContent, one.getAttribute("fill")]), svg);
  expect(exported).toEqual(titles.map((title) => [title, "rgb(25, 29, 31)"]));
  const png = await canvas.export("PNG");
  expect([png.subarray(1, 4).toString(), png.readUInt32BE(16)]).toEqual(["PNG", 2 * Number(/width='(\d+)'/.exec(svg)[1])]);
  expect((await canvas.export("CSV")).toString().trim().split("\n").map((line) => line.split(",", 4).join(" ")).toSorted()).toEqual([
    "public.products department raw.products department",
    "raw.products department supplier_margin department",
    "source source_column target target_column",
    "supplier_margin department board_pack.parquet department",
  ]);
  expect((await canvas.export("Mermaid")).toString()).toMatch(/^flowchart LR\n {2}subgraph n0\["supplier_margin"\]\n {4}n0c0\["department"\].*n1c0 --> n0c0/s);
});

test.describe("without JavaScript", () => {
  test("the graph is still drawn", async ({ browser, page }) => {
    const context = await browser.newContext({ javaScriptEnabled: false, storageState: await page.context().storageState() });
    const plain = await context.newPage();
    await plain.goto(page.url());
    await expect(plain.getByRole("button", { name: "store_scorecard", exact: true })).toBeInViewport();
    await context.close();
  });
});
