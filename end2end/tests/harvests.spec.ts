import { expect, node, test } from "../support/fixtures.ts";

const REVENUE = "mcp:dataset:(embedded,acme,warehouse.finance.store_revenue)";

test("two versions are compared, and a view is read as it was", async ({ page, portal, canvas }) => {
  await portal.signIn("steward");
  await portal.open("/");
  await page.getByRole("link", { name: "Sources" }).click();
  await page.getByRole("link", { name: "acme-finance" }).click();
  const changes = portal.card("Changes");
  await expect(changes).toContainText("1 node added, 1 removed, 1 changed");
  await expect(changes.getByRole("row", { name: /^revenue/ })).toContainText(/decimal\(12,2\).*decimal\(14,4\).*1\.08.*board_pack/s);
  await expect(changes.getByRole("row", { name: /^baskets/ })).toContainText(/Removed.*small_stores/s);

  await changes.getByLabel("From").selectOption("release-42");
  await expect(changes).toContainText("Nothing changed.");
  await changes.getByLabel("To").selectOption("release-41");
  await changes.getByRole("listitem").filter({ hasText: /^Changed/ }).getByRole("link", { name: "Page then" }).click();
  await expect(page.getByRole("main")).toContainText("as the catalog knew it");
  await expect(portal.card("Columns")).toContainText("baskets");
  await expect(portal.card("SQL")).not.toContainText("1.08");
  await expect(portal.card("Description").getByRole("button")).toHaveCount(0);
  await page.getByRole("link", { name: "Back to now" }).click();
  await expect(portal.card("SQL")).toContainText("1.08");
  await expect(portal.card("Description").getByRole("button")).toHaveCount(1);
  await expect(portal.card("Life")).toContainText(/Changed.*release-42.*First seen in release-41/s);

  await portal.open(node(REVENUE, { tab: "lineage" }));
  await expect(canvas.card("tax_due")).toBeVisible();
  await page.getByRole("button", { name: "As of now" }).click();
  await page.getByRole("group", { name: "As of" }).getByLabel("Version").selectOption({ label: "release-41 of acme-finance" });
  await expect(canvas.card("small_stores")).toBeVisible();
  await expect(canvas.card("tax_due")).toBeHidden();
});

test("an admin adds a source, tests it, harvests it, and has its mart written", async ({ page, portal }) => {
  await portal.signIn("admin");
  await portal.open("/sources");
  await page.getByRole("button", { name: "New source" }).click();
  const form = page.getByRole("dialog");
  await form.getByLabel("Name").fill("reports");
  await form.getByLabel("Connection").fill("nowhere");
  await form.getByRole("button", { name: "Test connection" }).click();
  await expect(form.getByRole("alert")).toContainText("no connection named");
  await form.getByLabel("Connection").fill("acme");
  await form.getByRole("button", { name: "Test connection" }).click();
  await expect(form.getByRole("status")).toContainText("Connected, and found");
  await form.getByLabel("Include").fill("reports.*");
  await form.getByLabel("Schedule").fill("0 4 * * *");
  await form.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("main")).toContainText(/Not harvested.*At 04:00/s);
  await page.getByRole("button", { name: "Harvest now" }).click();
  await expect(portal.card("Versions")).toContainText("1 item, 3 columns");
  await expect(portal.card("Changes")).toContainText(/Added.*store_scorecard/s);
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "items as CSV" }).click();
  expect((await download).suggestedFilename()).toBe("items.csv");

  await portal.open("/admin?tab=targets");
  await page.getByRole("button", { name: "New target" }).click();
  await form.getByLabel("Name").fill("governance");
  await form.getByLabel("Kind").selectOption("Lineage mart");
  await form.getByLabel("Persona").fill("acme-steward");
  await form.getByLabel("Connection").fill("scratch");
  await form.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("row", { name: /governance/ })).toContainText(/just now.*Up to date/s, { timeout: 30_000 });
});
