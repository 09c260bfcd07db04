import { readFileSync } from "node:fs";

import { MARGIN, SALES, expect, node, test } from "../support/fixtures.ts";

test.beforeEach(({ portal }) => portal.signIn("admin"));

test("Impact lists what a change reaches, with jobs and owners, filtered and exported", async ({ page, portal }) => {
  await portal.open(node(SALES));
  await page.getByRole("link", { name: "Impact" }).click();
  await expect(page.getByText("A change here reaches 6 datasets and 6 jobs.")).toBeVisible();
  await page.getByLabel("Column").selectOption("revenue");
  await expect(page.getByRole("row", { name: /^churn_scores/ })).toContainText(/May be affected.*sales\.revenue → customer_value\.lifetime_revenue → churn_scores/);
  await portal.card("Owners to tell").getByRole("link", { name: "team:finance" }).click();
  await page.getByLabel("Kind").selectOption("job");
  await expect(page.getByRole("row")).toHaveText([/Name/, /board_pack\.export.*team:finance/]);

  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "Export CSV" }).press("Enter")]);
  expect(readFileSync(await download.path(), "utf8").trim().split("\n")[1]).toMatch(/^board_pack\.export,,job,airflow,2,direct,team:finance,/);
  await page.getByLabel("Hop").selectOption("1");
  await page.getByRole("link", { name: "Clear them" }).click();
  await page.getByRole("link", { name: "Upstream" }).click();
  await page.getByLabel("Connection").selectOption("shop");
  await expect(page.getByRole("row")).toContainText(["order_items.quantity", "order_items.unit_price"]);
});

test("a tag's page shows where its values flow without it", async ({ page, portal }) => {
  await portal.open("/label?kind=tag&name=pii");
  await page.getByRole("link", { name: "Where it flows" }).click();
  await expect(page.getByText("Values tagged pii flow without the tag into 3 datasets (4 columns). 1 more dataset may be affected")).toBeVisible();
  await expect(page.getByRole("row", { name: /^campaign_audience/ })).toContainText("customer_value.email");
});

test("a dataset's page says when something upstream is failing or deprecated", async ({ page, portal, server, canvas }) => {
  await server.api("PUT", "/api/v1/curation", { reference: "mcp:dataset:(postgres,shop,shop.public.orders)", aspect: "deprecation", value: "Moving" });
  await portal.open(node(MARGIN));
  await expect(page.getByRole("list", { name: "Trouble upstream" }).getByRole("listitem")).toHaveText([/supplier_quotes.*Checks failed.*1 hop/s, /orders.*Deprecated.*3 hops/s]);
  await page.getByRole("link", { name: "See it on the canvas" }).click();
  await expect(canvas.card("public.orders").locator(".mark")).toHaveText("Deprecated");

  await portal.open(node("mcp:dataset:(trino,warehouse,dw.legacy.daily_orders)"));
  await expect(page.getByText("Usually written within 24 hours, but last written 2 months ago.")).toBeVisible();
  await page.getByRole("link", { name: "Lineage", exact: true }).click();
  await expect(page.getByRole("list", { name: "Legend" })).toHaveText("Long unreported");
});
