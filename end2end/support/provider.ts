import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

import Provider from "oidc-provider";

export const CLIENT_SECRET = "a secret for the tests";

export type People = Record<string, { preferred_username: string; groups: string[]; email?: string; email_verified?: boolean }>;

/** A real OpenID Connect provider. It signs in whoever `current` names, without asking. */
export async function startProvider(catalog: string, people: People, current: () => string): Promise<{ issuer: string; stop: () => void }> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const provider = new Provider(issuer, {
    clients: [{ client_id: "catchment", client_secret: CLIENT_SECRET, redirect_uris: [`${catalog}/sign-in/oidc/callback`] }],
    claims: { profile: ["preferred_username"], email: ["email", "email_verified"], groups: ["groups"] },
    features: { devInteractions: { enabled: false } },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
  });
  const answer = provider.callback();
  server.on("request", async (request, response) => {
    if (!request.url?.startsWith("/interaction/")) return answer(request, response);
    const grant = new provider.Grant({ accountId: current(), clientId: "catchment" });
    grant.addOIDCScope("openid profile email groups");
    await provider.interactionFinished(request, response, { login: { accountId: current() }, consent: { grantId: await grant.save() } });
  });
  return { issuer, stop: () => server.close().closeAllConnections() };
}
