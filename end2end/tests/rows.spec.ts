import { expect, node, test } from "../support/fixtures.ts";

test("SHOW LINEAGE runs in its three forms", async ({ page, portal }) => {
  await portal.signIn("admin");
  await portal.open("/query?connection=acme");
  const run = async (sql: string) => {
    await page.getByRole("textbox", { name: "SQL" }).fill(sql);
    await page.getByRole("button", { name: "Run", exact: true }).click();
  };
  const rows = portal.card("Rows").getByRole("row");
  await run("SHOW LINEAGE OF Order 'PO-1042'");
  await expect(rows).toContainText(["layer", /record.*PO-1042/, /source.*drive:file:f_88.*po-1042\.pdf/, /original.*f_88/]);
  await run("SHOW LINEAGE OF Order IN ('PO-1042', 'PO-1017') DOWN");
  await expect(rows).toHaveCount(7);
  await run("SHOW LINEAGE OF tables.crm.account 'crm:account:0017' UP");
  await expect(rows).toContainText(["layer", /source.*0017/, /cleaned/, /record.*Supplier/]);
  await run("SHOW LINEAGE OF Order IN ('PO-1042', 'PO-1017') UP");
  await expect(page.getByRole("alert")).toContainText("walk up from one row");
});

test("a record is traced down to its raw item, and that row up again", async ({ page, portal }) => {
  await portal.signIn("admin");
  await portal.open(node("mcp:dataset:(embedded,acme,warehouse.public.supplier)", { tab: "rows" }));
  await page.getByRole("row", { name: /Fern Valley/ }).click();
  const cards = portal.card("Trace").locator(".canvas-card");
  await expect(cards).toHaveCount(7);
  await cards.filter({ hasText: /f_93.*Original/s }).getByRole("button").dispatchEvent("click");
  const panel = page.getByRole("complementary", { name: "Selection" });
  await expect(panel).toContainText('"name":"po-1050.pdf"');
  await portal.open(page.url());
  await panel.getByRole("link", { name: "Open" }).click();
  await expect(cards).toContainText(["f_93", "PO-1050", "Supplier"]);
});

test("a flow is mended and run, and its rows show their paths", async ({ page, portal }) => {
  await portal.signIn("admin");
  await portal.open("/automations");
  await page.getByRole("link", { name: "load-customers" }).click();
  await page.waitForURL(/flow/);
  await portal.open(page.url());
  await expect(portal.card("Graph").locator(".canvas-card")).toHaveCount(4);
  const editor = page.getByRole("textbox", { name: "Source" });
  const source = await editor.inputValue();
  await editor.fill(source.replace("email LIKE", "mail LIKE"));
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("alert")).toContainText('Line 7: node "v"');
  const selected = () => editor.evaluate((area: HTMLTextAreaElement) => area.value.slice(area.selectionStart, area.selectionEnd));
  await expect.poll(selected).toContain("has_email");
  await editor.fill(source.replaceAll('"src"', '"shop"'));
  await page.getByRole("button", { name: "Save" }).click();
  await expect(portal.card("Flow")).toContainText("Version 2 of 2");
  await expect(portal.card("Graph").getByRole("button", { name: "shop", exact: true })).toBeVisible();
  await page.getByRole("button", { name: "Dry run" }).click();
  await expect(portal.card("Runs").getByRole("listitem").first()).toContainText(/Succeeded.*Would have loaded.*ds_customer/s);

  await page.getByRole("navigation", { name: "Tabs" }).getByRole("link", { name: "Lineage" }).click();
  await page.getByRole("row", { name: /Alice/ }).click();
  await expect(portal.card("Path").getByRole("listitem")).toHaveText(["src", "→t", "→v", "→tgt"]);
  await expect(portal.card("Path")).toContainText("Source node src is no longer in the flow");
  const stamps = await portal.server.api("GET", "/api/v1/lineage?schema=public&table=ds_customer&limit=100");
  expect(stamps).toMatchObject({ schema: { name: "customer", displayName: "Customer" }, table: "public.ds_customer", count: 2 });
});
