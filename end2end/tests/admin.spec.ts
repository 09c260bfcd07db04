import { readFileSync } from "node:fs";

import { SALES, expect, node, test } from "../support/fixtures.ts";

test("an admin makes a persona, sees what it sees, gives it to a user, and finds that in the audit log", async ({ page, portal }) => {
  await portal.signIn("admin");
  await portal.open("/admin?tab=personas");
  const dialog = page.getByRole("dialog");
  await page.getByRole("button", { name: "New persona" }).click();
  await dialog.getByLabel("Name").fill("marts");
  await dialog.getByLabel("Reaches").fill("warehouse/dw.marts.*");
  await expect(portal.card("What this persona sees").getByRole("listitem")).toHaveText(/^warehouse3 datasets/);
  await dialog.getByRole("button", { name: "Save" }).click();

  await page.getByRole("link", { name: "Users" }).click();
  await page.getByRole("button", { name: "New user" }).click();
  await dialog.getByLabel("Name").fill("reader");
  await dialog.getByLabel("Persona").selectOption("marts");
  await dialog.getByLabel("Password").fill("a long enough password");
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("row", { name: /^reader/ })).toContainText("marts");

  await portal.card("Users").getByRole("button", { name: "admin" }).click();
  await dialog.getByRole("button", { name: "Delete" }).dblclick();
  await expect(dialog.getByRole("alert")).toContainText("would leave no admin");
  await page.keyboard.press("Escape");

  await page.getByRole("link", { name: "Audit log" }).click();
  await expect(portal.card("Audit log")).toContainText('set user "reader" to persona "marts"');
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export CSV" }).click();
  expect(readFileSync(await (await download).path(), "utf8")).toContain("set persona");

  await portal.signIn("reader", "a long enough password");
  await portal.open(node(SALES));
  await expect(page.getByText("There is nothing here")).toBeVisible();
  await expect(page.getByRole("link", { name: "Admin" })).toHaveCount(0);
});
