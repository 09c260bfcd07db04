import { MARGIN, expect, node, test } from "../support/fixtures.ts";

const card = (page, name) => page.locator(".canvas-card").filter({ has: page.getByRole("button", { name, exact: true }) });
const middle = async (locator) => {
  const box = await locator.boundingBox();
  return [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
};

test.beforeEach(async ({ portal }) => {
  await portal.signIn("admin");
  await portal.open(node(MARGIN, { tab: "lineage" }));
});

test("Compact and Full keep the selected card in place, and the address keeps the view", async ({ page, portal }) => {
  const sales = page.getByRole("button", { name: "sales", exact: true });
  await expect(card(page, "sales")).toHaveText("sales");
  await sales.click();
  await expect(page.getByRole("complementary")).toContainText("One row for each paid order line");
  const before = await middle(sales);

  await page.getByRole("link", { name: "Full" }).click();
  await expect(card(page, "sales")).toContainText("team:analytics");
  await expect.poll(() => middle(sales)).toEqual(before);
  await card(page, "sales").getByRole("button", { name: "8 columns" }).click();
  await expect(card(page, "sales")).toContainText("sold_on");

  await portal.open(page.url());
  await expect(card(page, "sales")).toContainText("team:analytics");
  await expect(sales).toHaveAttribute("aria-pressed", "true");
  await page.getByRole("link", { name: "Compact" }).click();
  await expect(card(page, "sales")).toHaveText("sales");
});

test("depth and direction choose what is drawn", async ({ page }) => {
  await expect(page.locator(".canvas-card")).toHaveCount(11);
  await expect(page.getByLabel("Depth").getByRole("option")).toHaveCount(20);
  await page.getByLabel("Depth").selectOption("1");
  await expect(page.locator(".canvas-card")).toHaveCount(5);
  await page.getByRole("link", { name: "Downstream" }).click();
  await expect(page.locator(".canvas-card")).toHaveText(["supplier_margin", "board_pack.parquet"]);
});

test("dragging pans, the wheel zooms, and Fit brings it all back", async ({ page }) => {
  const root = card(page, "supplier_margin");
  const [x, y] = await middle(root);
  const { width } = await root.boundingBox();
  await page.mouse.move(400, 820);
  await page.mouse.down();
  await page.mouse.move(300, 760, { steps: 4 });
  await page.mouse.up();
  await expect.poll(() => middle(root)).toEqual([x - 100, y - 60]);
  await page.mouse.wheel(0, -300);
  await expect.poll(async () => (await root.boundingBox()).width).toBeGreaterThan(width * 1.3);
  await page.getByRole("button", { name: "Fit" }).click();
  await expect.poll(() => middle(root)).toEqual([x, y]);
});

test("arrow keys move along edges, and a double click starts from another card", async ({ page }) => {
  await page.getByRole("button", { name: "supplier_margin" }).focus();
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("complementary").getByRole("heading", { level: 2 })).toHaveText("board_pack.parquet");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("complementary")).toBeHidden();
  await card(page, "sales").dblclick();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("sales");
  await expect(card(page, "store_scorecard")).toBeVisible();
});
