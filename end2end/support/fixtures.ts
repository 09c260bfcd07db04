import { type Locator, type Page, test as base, expect } from "@playwright/test";

import { Canvas } from "./canvas.ts";
import { Server } from "./server.ts";

export { expect };

export const SALES = "mcp:dataset:(trino,warehouse,dw.core.sales)";
export const MARGIN = "mcp:dataset:(trino,warehouse,dw.marts.supplier_margin)";

/** A browser at the portal. */
export class Portal {
  readonly page: Page;
  readonly server: Server;

  constructor(page: Page, server: Server) {
    [this.page, this.server] = [page, server];
  }

  async signIn(name: string, password: string = this.server.password(name)): Promise<void> {
    const reply = await this.page.request.post(`${this.server.url}/sign-in`, { form: { name, password } });
    expect(reply.ok()).toBe(true);
  }

  /** Opens a page, and waits until it responds to input. */
  async open(path: string): Promise<void> {
    await this.page.goto(new URL(path, this.server.url).href);
    await this.isLive();
  }

  async isLive(): Promise<void> {
    await this.page.locator("body[data-live]").waitFor();
  }

  card(title: string): Locator {
    return this.page.getByRole("region", { name: title, exact: true });
  }
}

export function node(reference: string, query: Record<string, string> = {}): string {
  return `/node?${new URLSearchParams({ ref: reference, ...query })}`;
}

/** Each test has a server of its own, and fails if the page throws or calls another host. */
export const test = base.extend<{ demo: boolean; server: Server; portal: Portal; canvas: Canvas }>({
  canvas: ({ page }, use) => use(new Canvas(page)),
  demo: [true, { option: true }],
  server: async ({ demo }, use) => {
    const server = await Server.start({ demo });
    await use(server);
    await server.stop();
  },
  portal: async ({ page, server }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (message.type() === "error" && !message.text().includes("status of 4")) faults.push(message.text());
    });
    page.on("request", (request) => {
      if (!/^(data:|blob:|http:\/\/127\.0\.0\.1:)/.test(request.url())) faults.push(`called ${request.url()}`);
    });
    await use(new Portal(page, server));
    expect(faults).toEqual([]);
  },
});
