import { defineConfig } from "@playwright/test";

import base from "../../end2end/playwright.config.ts";

// Playwright only drives the browser here: these print figures, and judge nothing.
export default defineConfig({ ...base, testDir: ".", testMatch: "canvas.ts", timeout: 1_800_000, outputDir: "../../end2end/test-results" });
