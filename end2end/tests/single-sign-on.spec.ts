import { expect, test } from "../support/fixtures.ts";
import { CLIENT_SECRET, startProvider } from "../support/provider.ts";

process.env.PROVIDER_SECRET = CLIENT_SECRET;

test("groups give a persona and owners, and a namesake never becomes the admin", async ({ page, portal, server }) => {
  const people = {
    one: { preferred_username: "admin", groups: ["analysts", "growth"], email: "one@example.com", email_verified: false },
    two: { preferred_username: "visitor", groups: ["guests"] },
  };
  let current = "one";
  const provider = await startProvider(server.url, people, () => current);
  const signOn = async (path = "/account") => {
    await page.context().clearCookies();
    await portal.open(path);
    await page.getByRole("link", { name: "Continue with single sign-on" }).click();
  };

  await portal.signIn("admin");
  await portal.open("/admin?tab=sign-on");
  await page.getByLabel("Issuer").fill(provider.issuer);
  await page.getByLabel("Client ID").fill("catchment");
  await page.getByLabel("Client secret").fill(CLIENT_SECRET);
  await page.getByLabel("Scopes").fill("groups");
  await page.getByLabel("Group", { exact: true }).fill("analysts");
  await page.getByLabel("Persona").selectOption("acme-analyst");
  await page.getByRole("button", { name: "Map another group" }).click();
  await page.getByLabel("Group", { exact: true }).last().fill("growth");
  await page.getByLabel("Owners").last().fill("team:growth");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("alert")).toContainText("env:NAME or file:PATH");
  await page.getByLabel("Client secret").fill("env:PROVIDER_SECRET");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("button", { name: "Turn off" })).toBeVisible();

  await signOn();
  await expect(portal.card("Access")).toContainText(/admin-2.*acme-analyst.*team:growth/);
  people.one.preferred_username = "renamed";
  await signOn();
  await expect(portal.card("Access")).toContainText("admin-2");
  expect(await server.api("GET", "/api/v1/users")).toContainEqual(expect.objectContaining({ name: "admin-2", email: null }));

  current = "two";
  await signOn();
  await expect(page.getByRole("alert")).toContainText("None of your groups has access");
  await portal.open("/sign-in/oidc/callback?code=stolen&state=forged");
  await expect(page.getByRole("alert")).toContainText("did not go through");
  provider.stop();
});
