import { MARGIN, SALES, expect, node, test } from "../support/fixtures.ts";

test("an analyst signs in, searches, follows a number upstream and reads its history", async ({ page, portal, server }) => {
  await portal.open("/");
  await page.getByLabel("User name").fill("steward");
  await page.getByLabel("Password").fill("not the password");
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(page.getByRole("alert")).toContainText("do not match");
  await expect(page.getByLabel("User name")).toHaveValue("steward");
  await page.getByLabel("Password").fill(server.password("steward"));
  await page.keyboard.press("Enter");
  await expect(page).toHaveTitle("Home · Catchment");
  await portal.isLive();

  await page.keyboard.press("/");
  await page.keyboard.type("suplier margin");
  await page.keyboard.press("Enter");
  await portal.card("Results").getByRole("link", { name: "supplier_margin", exact: true }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("supplier_margin");

  const builtFrom = portal.card("Lineage").getByRole("group", { name: "Built from" });
  await expect(builtFrom.getByRole("listitem").filter({ hasText: "price_sheet.csv" })).toContainText("2 hops");
  await builtFrom.getByRole("link", { name: "sales", exact: true }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("sales");
  await expect(portal.card("Columns").getByRole("row", { name: /^revenue/ })).toContainText("quantity * unit_price");
  await expect(portal.card("History")).toContainText("acme.sales added column discount");
  await expect(portal.card("History")).toContainText("began feeding this table from orders");

  await page.goBack();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("supplier_margin");
});

test("a second persona sees the chain stop at its edge", async ({ page, portal }) => {
  await portal.signIn("analyst");
  await portal.open(node(SALES));
  await expect(portal.card("Lineage").getByRole("group", { name: "Built from" }).getByRole("listitem")).toHaveCount(2);
  await expect(page.locator("main")).not.toContainText(/shop|board_pack|nightly_load/);

  await page.getByRole("link", { name: "Open the canvas" }).click();
  await expect(page.locator(".canvas-card")).toHaveCount(7);

  await portal.open(node("mcp:dataset:(postgres,shop,shop.public.orders)"));
  await expect(page.getByText("It does not exist, or your persona does not reach it.")).toBeVisible();
});

test("browsing leads by connection and schema to a table, its job and the job's runs", async ({ page, portal }) => {
  await portal.signIn("admin");
  await portal.open("/catalog");
  await page.getByRole("link", { name: /^warehouse/ }).click();
  await page.getByRole("link", { name: "dw.marts" }).click();
  await page.getByRole("link", { name: "customer_value" }).click();
  await page.getByRole("link", { name: "acme.customer_value" }).first().click();
  await expect(portal.card("Runs").getByText("Succeeded")).toHaveCount(6);
  await expect(portal.card("Runs")).toContainText("per-node memory limit");
  await expect(page.getByRole("complementary")).toContainText("dbt-run-acme");
});

test("what users write stays text", async ({ page, portal, server }) => {
  const name = "<img src=x onerror=alert(1)></script>";
  const description = "<script>alert(1)</script>\n\n[go](javascript:alert(1)) ![x](https://elsewhere.example/x.png)";
  const dataset = { namespace: "odd", name, facets: { documentation: { description } } };
  await server.api("POST", "/api/v1/lineage", { eventTime: new Date(), dataset });
  await portal.signIn("admin");
  await portal.open(node(`mcp:dataset:(odd,odd,"${name}")`));
  await expect(portal.card("Description")).toContainText("<script>alert(1)</script>");
  await expect(portal.card("Description").getByRole("link", { name: "go" })).toHaveAttribute("href", "#");
  await expect(page.locator("main img")).toHaveCount(0);
});

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("pages still read, the canvas too", async ({ page, portal, server }) => {
    await portal.signIn("admin");
    await page.goto(server.url + node(MARGIN));
    await expect(portal.card("History")).toContainText("first reported this table");
    await page.getByRole("link", { name: "Open the canvas" }).click();
    await expect(page.getByRole("button", { name: "supplier_margin", exact: true })).toBeInViewport();
  });
});
