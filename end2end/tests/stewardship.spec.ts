import { MARGIN, SALES, expect, node, test } from "../support/fixtures.ts";

const PRODUCTS = "mcp:dataset:(trino,warehouse,dw.raw.products)";

test.beforeEach(({ portal }) => portal.signIn("steward"));

test("a steward edits, meets a conflict without losing a word, and rolls back", async ({ page, portal, server }) => {
  await portal.open(node(SALES));
  const [description, history] = [portal.card("Description"), portal.card("History")];
  await description.getByRole("button", { name: "Edit description" }).click();
  await description.getByRole("textbox").fill("My **careful** words.");

  // Saving another aspect meanwhile reloads the page, and keeps the draft.
  const tags = page.getByRole("complementary").getByRole("group", { name: "Tags" });
  await tags.getByRole("button", { name: "Edit tags" }).click();
  await page.keyboard.type("gold,finance");
  await tags.getByRole("button", { name: "Save" }).click();
  await expect(history).toContainText("steward changed the tags from certified to certified, gold, finance");

  await server.api("PUT", "/api/v1/curation", { reference: SALES, aspect: "description", value: "Their words." });
  await description.getByRole("button", { name: "Save" }).click();
  await expect(description.getByRole("status")).toContainText(/Someone else changed this.*Their words\./);
  await expect(description.getByRole("textbox")).toHaveValue("My **careful** words.");
  await description.getByRole("button", { name: "Save" }).click();
  await expect(description.locator("strong")).toHaveText("careful");

  const change = (words) => history.getByRole("listitem").filter({ hasText: words });
  await change("admin changed the description").getByRole("button", { name: "Roll back" }).click();
  await expect(page.getByText("This has changed again since")).toBeVisible();
  await change("steward changed the description").getByRole("button", { name: "Roll back" }).click();
  await expect(description).toContainText("Their words.");
  await expect(history.getByRole("listitem").first()).toContainText("steward rolled back the description");
});

test("a borrowed description changes with its lender", async ({ page, portal }) => {
  await portal.open(node(MARGIN));
  const row = portal.card("Columns").getByRole("row", { name: /^department/ });
  await expect(row).toContainText(/rolls up to\..*Department.*Borrowed from products\.department, 1 hop upstream/s);
  await row.getByRole("link", { name: "products.department" }).first().click();

  const lender = page.getByRole("group", { name: "Column department" }).getByRole("group", { name: "Description" });
  await lender.getByRole("button", { name: "Edit description" }).click();
  await lender.getByRole("textbox").fill("One of 14 fixed values.");
  await lender.getByRole("button", { name: "Save" }).click();
  await expect(portal.card("History")).toContainText("changed the description of column department");
  await page.goBack();
  await expect(row).toContainText("One of 14 fixed values.");
  await expect(portal.card("History")).not.toContainText("14 fixed");
});

test("the triplet, and each reason for it to be empty", async ({ page, portal, server }) => {
  const lists = ["My objects", "Upstream dependents", "Downstream dependents"].map((title) => portal.card(title));
  const boundTo = async (...owners) => {
    await server.api("PUT", "/api/v1/users/steward", { persona: "acme-steward", owners });
    await portal.open("/");
  };
  await portal.open("/");
  await expect(lists[0]).toContainText("store_scorecard");
  await expect(lists[1]).toContainText("order_items");
  await expect(portal.card("Recent changes to what you own or depend on")).toContainText("added column discount of sales");
  await lists[2].getByRole("link", { name: "All" }).click();
  await expect(page.locator("main").getByRole("listitem")).toHaveText([/board_pack/, /customer_value/, /supplier_margin/]);

  await boundTo();
  await expect(page.getByText("You are not bound to an owner")).toHaveCount(3);
  await boundTo("team:new");
  await expect(page.getByText("Your owners own nothing yet")).toHaveCount(3);
  await boundTo("team:storefront");
  await expect(lists[1]).toContainText("Nothing upstream is someone else's");
  await page.context().clearCookies();
  await portal.open("/my");
  await expect(page).toHaveTitle("Sign in · Catchment");
});

test("filtered results are edited together, and the glossary lists them", async ({ page, portal }) => {
  await portal.open("/search");
  await page.getByLabel("Downstream of").fill("sales");
  await page.getByLabel("Connection").selectOption("warehouse");
  await page.getByRole("button", { name: "Filter" }).click();
  await expect(portal.card("Results").getByRole("checkbox")).toHaveCount(4);
  await page.getByRole("button", { name: "Select this page" }).click();
  await page.getByRole("button", { name: "Edit all" }).click();
  await page.getByLabel("Change their").selectOption("term");
  await page.getByRole("dialog").getByLabel("Add").fill("Mart");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("dialog")).toBeHidden();

  await page.getByRole("link", { name: "Glossary" }).first().click();
  await page.getByRole("link", { name: "Mart" }).click();
  await expect(portal.card("Carried by").getByRole("listitem")).toHaveCount(4);
  await page.getByRole("button", { name: "Edit" }).click();
  await page.getByRole("dialog").getByLabel("Meaning").fill("A table for one team.");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(portal.card("Meaning")).toContainText("A table for one team.");
});

test("a steward adds an edge and hides another, each with a reason", async ({ page, portal }) => {
  await portal.open(node(SALES));
  const builtFrom = portal.card("Lineage").getByRole("group", { name: "Built from" });
  await page.getByRole("button", { name: "Add a source" }).click();
  await page.getByRole("dialog").getByLabel("Built from").fill("price sheet");
  await page.getByRole("button", { name: /^price_sheet/ }).click();
  await page.getByLabel("Reason").fill("Pasted in by hand");
  await page.getByRole("button", { name: "Add edge" }).click();
  await expect(builtFrom).toContainText("by steward: Pasted in by hand");

  await page.getByRole("button", { name: "Hide the edge from orders" }).click();
  await page.getByLabel("Reason").fill("Only probed");
  await page.getByRole("button", { name: "Hide edge" }).click();
  await expect(builtFrom.getByRole("link", { name: "orders", exact: true })).toHaveCount(0);
  await page.getByRole("button", { name: "Show again" }).click();
  await expect(builtFrom.getByRole("link", { name: "orders", exact: true })).toHaveCount(2);
});

test("a possible duplicate is merged, and parted again from History", async ({ page, portal, server }) => {
  await server.api("POST", "/api/v1/lineage", { eventTime: new Date(), dataset: { namespace: "dw", name: "raw.products" } });
  await portal.open("/duplicates");
  await expect(portal.card("Proposals")).toContainText("The missing part is the name of the other's connection.");
  await page.getByRole("button", { name: "Merge", exact: true }).click();
  await expect(page.getByText("No names look alike")).toBeVisible();

  await portal.open(node(PRODUCTS));
  await expect(page.getByRole("complementary")).toContainText("Also known as");
  await portal.card("History").getByRole("button", { name: "Roll back" }).first().click();
  await expect(page.getByRole("complementary")).not.toContainText("Also known as");
});
