import { expect, test } from "../support/fixtures.ts";

const SOURCE = `let rows = query("acme", "SELECT category FROM categories WHERE department = :name", #{ name: "Garden" });
print(\`\${rows.len()} categories\`);
export("garden", rows, "csv");`;

test("a script is written, tried, scheduled and run, and its export has its lineage", async ({ page, portal }) => {
  await portal.signIn("admin");
  await portal.open("/");
  await page.getByRole("link", { name: "Automations" }).click();
  await expect(page.getByRole("row", { name: /acme-supplier-margin/ })).toContainText(/Monday.*America\/New_York.*Succeeded/s);
  await page.getByRole("link", { name: "New script" }).click();
  await page.getByLabel("Name").fill("garden-list");
  await page.getByLabel("Source").fill("let broken = ;");
  await page.getByLabel("Schedule").fill("30 5 * * *");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("alert")).toContainText("line 1");
  await page.getByLabel("Source").fill(SOURCE);
  await page.getByRole("button", { name: "Save" }).click();
  await expect(portal.card("Script")).toContainText(/Version 1 of 1.*Runs as admin\. At 05:30/s);

  const latest = portal.card("Runs").getByRole("listitem").first();
  await page.getByLabel("Source").fill(`${SOURCE}\nsleep(600);`);
  await expect(page.getByRole("button", { name: "Run now" })).toBeDisabled();
  await page.getByRole("button", { name: "Dry run" }).click();
  await latest.getByRole("button", { name: "Cancel" }).click();
  await expect(latest).toContainText(/Cancelled.*Dry run, unsaved source/s);
  await expect(page.getByLabel("Source")).toHaveValue(/sleep/);

  await page.getByLabel("Source").fill(SOURCE);
  await page.getByRole("button", { name: "Run now" }).click();
  await expect(latest).toContainText(/Succeeded.*2 categories.*Exported.*garden.*2 rows/s);
  await latest.getByRole("link", { name: "garden" }).click();
  await expect(portal.card("Lineage").getByRole("group", { name: "Built from" })).toContainText(/categories.*by garden-list/s);
});

test("an analyst whose persona cuts the chain sees the script's runs but not its source", async ({ page, portal }) => {
  await portal.signIn("analyst");
  await portal.open("/automations");
  await expect(page.getByRole("link", { name: "New script" })).toBeHidden();
  await page.getByRole("link", { name: "acme-supplier-margin" }).click();
  await expect(portal.card("Script")).toContainText("Its source is withheld");
  await expect(portal.card("Runs")).toContainText("Costs rise most in Flowers & Plants");
  await expect(page.getByRole("main")).not.toContainText("transaction");
});
