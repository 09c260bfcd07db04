import { readFileSync } from "node:fs";

import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";

import { expect, test } from "../support/fixtures.ts";

const PRICES = "Price list\n\nSKU;Unit Price;Due\n00123;1,50;03/04/2026\n";

async function drop(page: Page, name: string, text: string): Promise<void> {
  const dataTransfer = await page.evaluateHandle(
    (file) => {
      const dragged = new DataTransfer();
      dragged.items.add(new File([file.text], file.name));
      return dragged;
    },
    { name, text },
  );
  await page.locator("label", { has: page.locator("input[type=file]") }).dispatchEvent("drop", { dataTransfer });
}

async function expectAccessible(page: Page): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
}

test("a dropped file is previewed and registered, and its table follows it", async ({ page, portal, server }) => {
  test.slow();
  await server.api("PUT", "/api/v1/connections/drafts", { kind: "embedded", catalogs: ["drafts"] });
  await portal.signIn("admin");
  await portal.open("/");
  await page.getByRole("link", { name: "Upload" }).click();
  await drop(page, "Price list.csv", PRICES);
  await expect(page.getByText('Column "Due" holds dates such as "03/04/2026"')).toBeVisible();
  await page.getByLabel("Date order").selectOption("dmy");
  await expect(page.getByRole("table", { name: "Preview" }).getByRole("cell")).toHaveText(["00123", "1.50", "2026-04-03"]);
  await expectAccessible(page);
  await page.getByLabel("Connection").selectOption("drafts");
  await page.getByRole("button", { name: "Upload", exact: true }).click();

  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Price list.csv");
  const tables = portal.card("Registered tables");
  await expect(tables).toContainText("1 row from version 1");
  await expect(portal.card("Lineage").getByRole("link", { name: "price_list" })).toBeVisible();
  await expectAccessible(page);

  await page.getByRole("link", { name: "New version" }).click();
  const buffer = Buffer.from("SKU;City\n1;Z\xfcrich\n2;Bern\n", "latin1");
  await page.locator("input[type=file]").setInputFiles({ name: "saved again.csv", mimeType: "text/csv", buffer });
  await page.getByRole("button", { name: "Upload", exact: true }).click();
  await expect(tables).toContainText("This table has not followed its file.");

  await tables.getByRole("link", { name: "Options" }).click();
  await page.waitForURL(/registration=/);
  await portal.open(page.url());
  await expect(page.getByLabel("Date order")).toHaveValue("dmy");
  await page.getByLabel("Encoding").fill("windows-1252");
  await page.getByLabel("Encoding").blur();
  await expect(page.getByRole("cell", { name: "Zürich" })).toBeVisible();
  await page.getByRole("button", { name: "Register" }).click();
  await expect(tables).toContainText("2 rows from version 2");

  const downloading = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download version 1" }).click();
  const download = await downloading;
  expect([download.suggestedFilename(), readFileSync(await download.path(), "utf8")]).toEqual(["Price list.csv", PRICES]);
});

test("only those who may write are offered Upload", async ({ page, portal, server }) => {
  const password = "a long passphrase";
  await server.api("PUT", "/api/v1/personas/onlooker", { connections: ["*"], can: ["read", "query"] });
  await server.api("PUT", "/api/v1/users/onlooker", { persona: "onlooker", password });
  await portal.signIn("onlooker", password);
  await portal.open("/upload");
  await expect(page.getByText("There is no connection to upload to")).toBeVisible();
  await expect(page.getByRole("link", { name: "Upload" })).toHaveCount(0);
});
