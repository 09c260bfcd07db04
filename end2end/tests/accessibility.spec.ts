import AxeBuilder from "@axe-core/playwright";

import { SALES, expect, node, test } from "../support/fixtures.ts";

const PAGES = [
  "/sign-in",
  "/",
  "/catalog?connection=warehouse&folder=dw.core",
  "/search?q=revenue",
  "/account",
  "/my?list=upstream",
  "/label?kind=term&name=Revenue",
  "/sql?sql=SELECT+a+FROM+t",
  "/query",
  "/automations",
  "/sources",
  "/sources?name=acme-finance",
  "/admin?tab=targets",
  "/duplicates",
  "/admin",
  "/admin?tab=sign-on",
  node(SALES, { column: "revenue" }),
  node(SALES, { tab: "lineage", cards: "full", selected: SALES }),
  node(SALES, { tab: "lineage", trace: SALES, column: "revenue", compare: "2020-01-01T00:00:00Z" }),
  node(SALES, { tab: "impact", column: "revenue" }),
  node("mcp:dataset:(embedded,acme,warehouse.public.order)", { tab: "rows", row: "PO-1042" }),
  "/map",
  node("mcp:job:(dbt,acme.customer_value)"),
];

for (const [colorScheme, width] of [["light", 1440], ["dark", 390]] as const) {
  test(`axe finds nothing serious and nothing overflows, ${colorScheme} at ${width} pixels`, async ({ page, portal }) => {
    test.slow();
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    await portal.signIn("admin");
    for (const path of PAGES) {
      await portal.open(path);
      const { violations } = await new AxeBuilder({ page }).analyze();
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      expect.soft(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)), path).toEqual([]);
      expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(width);
    }
  });
}
