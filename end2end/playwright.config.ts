import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "tests",
  outputDir: "test-results",
  workers: 1,
  reporter: "list",
  forbidOnly: Boolean(process.env.CI),
  // The dev profile's WebAssembly is large, and slow to start.
  timeout: 90_000,
  expect: { timeout: 15_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: process.env.CHROMIUM || undefined,
      args: ["--disable-background-networking", "--disable-component-update"],
    },
  },
});
