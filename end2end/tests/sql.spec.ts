import { expect, test } from "../support/fixtures.ts";

test("pasted SQL is drawn with the catalog's columns, and its errors are placed", async ({ page, portal, canvas }) => {
  await portal.signIn("analyst");
  await portal.open("/sql");
  await page.getByRole("textbox", { name: "SQL" }).fill("SELECT FROM WHERE;\nCREATE VIEW big AS SELECT * FROM sales WHERE revenue > 100");
  await page.getByLabel("Dialect").selectOption("trino");
  await page.getByLabel("Known columns from").selectOption("warehouse");
  await page.getByLabel("Default schema").fill("dw.core");
  await page.getByRole("button", { name: "Draw lineage" }).click();

  await expect(page.getByRole("alert")).toContainText("line 1, column");
  await expect(canvas.titles).toHaveText(["dw.core.big", "sales"]);
  await expect(portal.card("Column lineage").getByRole("row")).toContainText(["big.sold_onsales.sold_onidentity", "filterrevenue > 100"]);
  await canvas.click("sales");
  await canvas.panel.getByRole("button", { name: "Trace sold_on" }).click();
  await expect(canvas.graph.locator("#picture .column")).toHaveText(["sold_on", "sold_on"]);
  await canvas.click("sales");
  await page.getByRole("link", { name: "Open" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("sales");
});
