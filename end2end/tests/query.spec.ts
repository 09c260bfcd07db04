import { readFileSync } from "node:fs";

import AxeBuilder from "@axe-core/playwright";

import { expect, node, test } from "../support/fixtures.ts";

const JARS = "mcp:dataset:(embedded,pantry,pantry.public.jars)";

test.beforeEach(async ({ server, portal }) => {
  await server.api("PUT", "/api/v1/connections/pantry", { kind: "embedded" });
  const sql = "CREATE TABLE jars AS SELECT value AS id, '<b>=' || value AS name FROM generate_series(1, 250)";
  await server.api("POST", "/api/v1/execute", { connection: "pantry", sql });
  const reference = "mcp:column:(embedded,pantry,pantry.public.jars,name)";
  await server.api("PUT", "/api/v1/curation", { reference, aspect: "description", value: "As on the shelf." });
  await portal.signIn("admin");
});

test("a query is built from the table browser, paged, downloaded and found again", async ({ page, portal }) => {
  await portal.open("/query?connection=pantry");
  const [editor, rows] = [page.getByRole("textbox", { name: "SQL" }), portal.card("Rows")];
  await page.getByRole("button", { name: "jars", exact: true }).click();
  await page.keyboard.type(" ORDER BY ");
  await page.getByRole("button", { name: "Columns of jars" }).click();
  await page.getByRole("button", { name: "id bigint" }).click();
  await expect(editor).toHaveValue("SELECT * FROM pantry.public.jars ORDER BY id");
  await page.keyboard.press("Control+Enter");

  await expect(rows.getByRole("columnheader").nth(1)).toContainText("As on the shelf.");
  await rows.getByRole("button", { name: "Next" }).click();
  await expect(rows.getByRole("row").nth(1)).toHaveText("101<b>=101");
  const download = page.waitForEvent("download");
  await rows.getByRole("button", { name: "Download CSV" }).click();
  expect(readFileSync(await (await download).path(), "utf8").trim().split("\n")).toHaveLength(251);
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);

  await editor.fill("SELECT nothing FROM jars");
  await page.getByRole("button", { name: "Run" }).click();
  await expect(page.getByRole("alert")).toContainText("nothing");
  const calls = portal.card("Your history").getByRole("listitem");
  await expect(calls).toContainText(["Failed", "Queried", "Executed"]);
  await calls.nth(1).getByRole("button", { name: "Put it in the editor" }).click();
  await expect(editor).toHaveValue(/ORDER BY id$/);
});

test("only Execute writes, and what it makes has lineage, rows and an entry in the audit log", async ({ page, portal }) => {
  const sql = "CREATE TABLE few AS SELECT name FROM jars WHERE id < 3";
  await portal.open(`/query?${new URLSearchParams({ connection: "pantry", sql })}`);
  await page.getByRole("button", { name: "Run" }).click();
  await expect(page.getByRole("alert")).toContainText("execute");
  await page.getByRole("button", { name: "Execute" }).click();
  await expect(portal.card("Tables").getByRole("button", { name: "few", exact: true })).toBeVisible();
  await page.getByRole("link", { name: "few" }).click();
  await expect(portal.card("Lineage")).toContainText(/jars.*by admin's SQL/s);
  await expect(portal.card("Lineage").getByRole("link", { name: "admin's SQL" })).toHaveCount(0);

  await page.getByRole("link", { name: "Rows" }).click();
  await expect(portal.card("Rows").getByRole("row")).toContainText(["Borrowed from jars.name", "<b>=1", "<b>=2"]);
  await portal.open("/admin?tab=audit");
  await expect(page.getByRole("row").filter({ hasText: sql })).toContainText(["Executed", "Failed"]);
});

test("a long query is cancelled", async ({ page, portal }) => {
  await portal.open(`/query?${new URLSearchParams({ connection: "pantry", sql: "SELECT sum(value) FROM range(1e12::bigint)" })}`);
  await page.getByRole("button", { name: "Run" }).click();
  await expect.poll(async () => JSON.stringify(await portal.server.api("GET", "/api/v1/calls"))).toContain("running");
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(portal.card("Your history").getByRole("listitem").first()).toContainText("Cancelled");
  await expect(page.getByRole("button", { name: "Run" })).toBeEnabled();
});

test("an admin sets up a connection, and those who may not query are offered none", async ({ page, portal, server }) => {
  await portal.open("/admin?tab=connections");
  await page.getByRole("button", { name: "New connection" }).click();
  await page.getByLabel("Name").fill("lab");
  await page.getByLabel("Kind").fill("postgres");
  await page.getByLabel("URL").fill("postgres://lab@127.0.0.1/lab");
  await page.getByLabel("Password").fill("hunter2");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("alert")).toContainText("env:NAME");
  await page.getByLabel("Kind").fill("embedded");
  await page.getByLabel("Catalogs").fill("bench");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("row", { name: /^lab/ })).toContainText("Queries and writes");
  expect(server.cli("query", "CREATE TABLE t (n int)", "--connection", "lab", "--execute", "--json")).toContain("bench.public.t");

  await server.api("PUT", "/api/v1/personas/browser", { connections: ["*"], can: ["read"] });
  await server.api("PUT", "/api/v1/users/browser", { persona: "browser", password: "a long password" });
  await portal.signIn("browser", "a long password");
  await portal.open(node(JARS));
  await expect(page.getByRole("link", { name: "Impact" }).first()).toBeVisible();
  await expect(page.getByRole("link", { name: /^(Query|Rows)$/ })).toHaveCount(0);
});
