import { expect, test } from "../support/fixtures.ts";

test.use({ demo: false });

test("a newcomer creates the admin, is shown how to connect, and makes and revokes a token", async ({ page, portal, server }) => {
  await portal.open(server.find(/link: (\S+)/));
  await page.getByLabel("User name").fill("ada");
  await page.getByLabel("Password").fill("a long enough password");
  await page.getByRole("button", { name: "Create admin" }).click();
  await expect(portal.card("Connect a first source")).toContainText(`OPENLINEAGE__TRANSPORT__URL=${server.url}`);
  await portal.isLive();

  await page.getByRole("link", { name: "Create an API token" }).click();
  await page.getByLabel("What is it for?").fill("Airflow");
  await page.getByRole("button", { name: "Create token" }).click();
  const token = await page.getByText(/^cmt_/).innerText();
  const status = async () => (await fetch(`${server.url}/api/v1/me`, { headers: { authorization: `Bearer ${token}` } })).status;
  expect(await status()).toBe(200);
  await page.getByRole("button", { name: "Revoke Airflow" }).click();
  await expect(page.getByText("There are no tokens")).toBeVisible();
  expect(await status()).toBe(401);

  await page.locator("summary", { hasText: "Account menu" }).click();
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page).toHaveTitle("Sign in · Catchment");
});
