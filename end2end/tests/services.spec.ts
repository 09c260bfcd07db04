import { expect, node, test } from "../support/fixtures.ts";

const ORDERS = "mcp:dataset:(postgres,shop,shop.public.orders)";

test("two services feed the warehouse, with their calls counted", async ({ page, portal, canvas }) => {
  await portal.signIn("admin");
  await portal.open(node(ORDERS));
  const sources = page.getByRole("group", { name: "Built from" });
  await expect(sources).toContainText("40 calls");
  await sources.getByRole("link", { name: "checkout", exact: true }).last().click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("checkout");
  await page.getByRole("link", { name: "Lineage", exact: true }).click();
  await expect(canvas.card("raw.orders")).toBeVisible();
  await expect(page.getByRole("main")).toContainText("storefront.clicks");
});

test("an ODD group lists and draws its members, and a test marks its table", async ({ page, portal, server, canvas }) => {
  const table = (name: string): string => `//postgresql/host/shop-db.acme.example/databases/shop/schemas/public/tables/${name}`;
  const [job, check] = ["//airflow/host/etl/dags/ranking/tasks/score", "//great_expectations/suites/shop/types/unique"];
  const items = [
    { oddrn: "//kubeflow/host/ml/experiments/7", name: "Ranking", type: "ML_EXPERIMENT", data_entity_group: { entities_list: [table("orders"), job] } },
    { oddrn: job, name: "score", type: "JOB", data_transformer: { inputs: [table("orders")], outputs: [] } },
    { oddrn: check, name: "ids are unique", type: "JOB", data_quality_test: { dataset_list: [table("orders")] } },
    { oddrn: `${check}/runs/1`, name: "1", type: "JOB_RUN", data_quality_test_run: { data_quality_test_oddrn: check, start_time: "2026-01-01T00:00:00Z", status: "FAILED" } },
  ];
  await server.api("POST", "/ingestion/entities", { data_source_oddrn: "//kubeflow/host/ml", items });
  await portal.signIn("admin");
  await portal.open(node(ORDERS));
  await expect(portal.card("Quality checks")).toContainText(/Failed.*ids are unique/);
  await page.getByRole("complementary", { name: "Details" }).getByRole("link", { name: /Ranking/ }).click();
  await expect(page.getByRole("complementary", { name: "Details" })).toContainText(/ml experiment.*Members.*orders.*ranking\.score/s);
  await page.getByRole("link", { name: "Lineage", exact: true }).click();
  await expect(canvas.card("ranking.score")).toBeVisible();
});

test("the account page says how to connect an agent", async ({ portal, server }) => {
  await portal.signIn("analyst");
  await portal.open("/account");
  await expect(portal.card("Connect an agent")).toContainText(`"url": "${server.url}/mcp"`);
});
