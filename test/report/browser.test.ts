import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { writeReport } from "../../src/report/index.js";
import { HOSTILE, madeUp } from "./results.js";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)),
  )
  .find(existsSync);

const args = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-first-run",
];

describe.skipIf(!executablePath)("in Chromium", { timeout: 60_000 }, () => {
  let browser: Browser;
  let root: string;
  beforeAll(async () => {
    root = mkdtempSync(join(tmpdir(), "report-"));
    browser = await chromium.launch({ executablePath, args });
  }, 60_000);
  afterAll(async () => {
    await browser?.close();
    rmSync(root, { recursive: true });
  });

  async function open(result, options = {}) {
    const report = await writeReport(result, {
      out: mkdtempSync(join(root, "run")),
      command: HOSTILE,
    });
    const page = await browser.newPage({ offline: true, ...options });
    const events: string[] = [];
    page.on("console", (message) => events.push(message.text()));
    page.on("pageerror", (error) => events.push(error.message));
    page.on("request", (request) => !request.isNavigationRequest() && events.push(request.url()));
    await page.goto(pathToFileURL(report.page).href);
    return { page, events, folder: report.folder };
  }

  test.each(["study", "replicate"] as const)(
    "a %s fits a phone, with scripts off",
    async (kind) => {
      const viewport = { width: 375, height: 700 };
      const { page } = await open(madeUp()[kind], { viewport, javaScriptEnabled: false });
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
      const figures = await page.locator("figure").count();
      expect(await page.locator("svg:visible").count()).toBe(figures);
      const sizes = await page.locator("svg:visible text").evaluateAll((texts) =>
        texts.map((text) => {
          const { a, b } = text.getScreenCTM();
          return Number.parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
        }),
      );
      expect(sizes.length).toBeGreaterThan(50);
      expect(Math.min(...sizes)).toBeGreaterThanOrEqual(12);
    },
  );

  test.each(["study", "replicate"] as const)("a user's text stays text in a %s", async (kind) => {
    const viewport = { width: 375, height: 700 };
    const { page, events, folder } = await open(madeUp({ mark: HOSTILE })[kind], { viewport });
    expect(events).toEqual([]);
    expect(await page.locator("img").count()).toBe(0);
    expect(await page.locator("pre").textContent()).toContain(
      '<img src=x onerror="alert(1)">&amp;',
    );
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
    for (const name of readdirSync(join(folder, "figures"))) {
      const strays = await page.evaluate(
        (svg) =>
          new DOMParser()
            .parseFromString(svg, "image/svg+xml")
            .querySelectorAll("parsererror, img, script").length,
        readFileSync(join(folder, "figures", name), "utf8"),
      );
      expect(strays, name).toBe(0);
    }
  });

  test("the reader can sort the prompts and pick a layer", async () => {
    const { study } = madeUp();
    const { page } = await open(study);
    await page.getByRole("button", { name: "gpt2" }).click();
    const shown = await page.locator("#prompts td:nth-child(2)").allTextContents();
    const expected = study.models[0].scores.prompts.toSorted((a, b) => a - b);
    expect(shown.map((text) => Number(text.replace("✗", "")))).toEqual(
      expected.map((score) => expect.closeTo(score, 1.9)),
    );

    const figure = page.locator("#residuals figure").first();
    const places = () =>
      figure
        .locator(".movable > *")
        .evaluateAll((dots) => dots.map((dot) => dot.getAttribute("transform")));
    const drawn = await places();
    await figure.getByRole("slider").fill("2");
    expect(await figure.locator("figcaption").textContent()).toContain("layer 2");
    expect(await places()).not.toEqual(drawn);
    await figure.getByRole("slider").fill("7");
    expect(await places()).toEqual(drawn);
  });

  test("it is dark for a reader in the dark, and light again on paper", async () => {
    const { page } = await open(madeUp().study, { colorScheme: "dark" });
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(await background()).toBe("rgb(22, 24, 28)");
    await page.emulateMedia({ media: "print" });
    expect(await background()).toBe("rgb(255, 255, 255)");
  });
});
