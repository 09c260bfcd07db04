import { readFileSync } from "node:fs";

import type { Locator, Page } from "@playwright/test";

/** The canvas on a page. */
export class Canvas {
  readonly page: Page;
  readonly graph: Locator;
  readonly titles: Locator;
  readonly panel: Locator;

  constructor(page: Page) {
    this.page = page;
    this.graph = page.getByRole("group", { name: "Lineage graph" });
    this.titles = this.graph.locator("#picture .title");
    this.panel = page.getByRole("complementary", { name: "Selection" });
  }

  card(name: string): Locator {
    return this.graph.locator(`.canvas-card:has(> .face[aria-label="${name}"])`);
  }

  /** The part of a card that takes the focus. */
  face(name: string): Locator {
    return this.card(name).locator(".face");
  }

  /** Clicks a card on its title, since its columns have meanings of their own. */
  async click(name: string, clickCount: number = 1): Promise<void> {
    await this.card(name).locator(".title").click({ clickCount });
  }

  /** Where the middle of a card's title bar is on screen. */
  async place(name: string): Promise<number[]> {
    const [body, title] = await Promise.all([".face .body", ".title"].map((part) => this.card(name).locator(part).boundingBox()));
    return body && title ? [body.x + body.width / 2, title.y] : [];
  }

  async export(format: string): Promise<Buffer> {
    await this.page.getByRole("button", { name: "Export" }).click();
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.page.getByRole("button", { name: format }).click()]);
    return readFileSync(await download.path());
  }
}
