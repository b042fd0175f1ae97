import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import Papa from "papaparse";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { study, trace } from "../../src/api/datasets.js";
import { writeReport } from "../../src/report/index.js";
import { crossedPairs, fakeModel, isDecoy, isUrged } from "../analyses/fixtures.js";
import { answering, cuedPairs, QUESTION } from "../analyses/trace/pairs.js";
import { loadTiny } from "../support/models.js";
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

/** Whether an image has pixels of the light palette's blue or orange, on its paper. */
function hasInk(page, png) {
  return page.evaluate(async (base64) => {
    const image = Object.assign(new Image(), { src: `data:image/png;base64,${base64}` });
    await image.decode();
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, image.width, image.height);
    const isColoured = (red, i) => i % 4 === 0 && Math.abs(red - data[i + 2]) > 60;
    return data.slice(0, 4).join() === "255,254,251,255" && data.some(isColoured);
  }, png.toString("base64"));
}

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

  async function save(page, control) {
    // Chromium drops a page's downloads beyond ten a second.
    await page.waitForTimeout(125);
    const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
    return { name: download.suggestedFilename(), file: readFileSync(await download.path()) };
  }

  async function resultOf(kind) {
    if (kind !== "trace") return madeUp({ rows: 20, layers: 4 })[kind];
    const model = answering(await loadTiny("llama"));
    return trace(cuedPairs(), { model, layers: [2], ...QUESTION });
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

  test("the reader can pick a layer, and save it as it is shown", async () => {
    const { page } = await open(madeUp().study);
    const figure = page.locator("#residuals figure").first();
    const places = () =>
      figure
        .locator(".movable > *")
        .evaluateAll((dots) => dots.map((dot) => dot.getAttribute("transform")));
    const drawn = await places();
    await figure.getByRole("slider").fill("2");
    expect(await figure.locator("figcaption").textContent()).toContain("layer 2");
    expect(await places()).not.toEqual(drawn);
    const { file } = await save(page, figure.getByRole("button", { name: "Save SVG" }));
    expect(String(file)).toContain(">gpt2, layer 2, last token</text>");
    expect(String(file)).toContain((await places())[0]);
    await figure.getByRole("slider").fill("7");
    expect(await places()).toEqual(drawn);
  });

  test.each([1000, 375])("the reader can find mistakes at a width of %i", async (width) => {
    const { study } = madeUp();
    const [first, second] = study.models.map((model) => model.scores);
    first.prompts[13] = -9;
    study.prompts[12].text = "Ann liked the bus and saw the train.";
    study.prompts[13].text = "Ann liked the train and saw the bus.";
    study.decoys[6].text = "Ann named the train and saw the bus.";
    const { page } = await open(study, { viewport: { width, height: 700 } });
    const rows = page.locator("#mistakes tbody tr");

    const cells = await rows.first().locator("td").all();
    const marks = await Promise.all(cells.map((cell) => cell.locator("mark").allTextContents()));
    expect(marks).toEqual([["bus", "train"], ["train", "bus"], ["named"]]);
    expect(await cells[1].textContent()).toContain("gpt2 ✗ -9.00");
    expect(await cells[2].textContent()).toContain(`gpt2 ${first.decoys[6].toFixed(2)}`);
    const tops = await Promise.all(cells.map(async (cell) => (await cell.boundingBox()).y));
    expect(new Set(tops).size).toBe(width > 640 ? 1 : 3);

    const shownPairs = async () =>
      (await rows.locator("td:first-child small").allTextContents()).map((id) =>
        Number(id.match(/\d+/)[0]),
      );
    const isWrong = (i) =>
      [first, second].some(
        ({ prompts, decoys }) => prompts[2 * i] > 0 || prompts[2 * i + 1] < 0 || decoys[i] > 0,
      );
    const food = [...Array(50).keys()].filter((i) => i % 4 === 1);
    const wrong = food.filter(isWrong);
    await page.getByLabel("Order").selectOption({ label: "as in the data" });
    await page.getByLabel("topic").selectOption({ label: `food (${wrong.length} of 13 wrong)` });
    expect(await shownPairs()).toEqual(food);
    await page.getByLabel("Only mistakes").check();
    expect(await shownPairs()).toEqual(wrong);
    expect(wrong.length).toBeLessThan(food.length);
    expect(await page.getByLabel("Rows shown").textContent()).toBe(String(wrong.length));

    await page.getByLabel("topic").selectOption({ label: "all" });
    await page.getByLabel("Only mistakes").uncheck();
    await page.getByLabel("Order").selectOption({ label: "highest score first (pythia-160m)" });
    const highest = (i) => Math.max(...second.prompts.slice(2 * i, 2 * i + 2), second.decoys[i]);
    expect(await shownPairs()).toEqual(
      [...Array(50).keys()].sort((a, b) => highest(b) - highest(a)),
    );
  });

  describe.each(["study", "replicate", "trace"])("a %s, alone and on a phone,", (kind) => {
    const phone = { viewport: { width: 375, height: 700 }, hasTouch: true, colorScheme: "dark" };

    test("saves each figure as the folder has it, as SVG and as PNG", async () => {
      const { page, events, folder } = await open(await resultOf(kind), phone);
      const elements = (svg) =>
        page.evaluate((text) => {
          const { documentElement } = new DOMParser().parseFromString(text, "image/svg+xml");
          return [documentElement, ...documentElement.querySelectorAll("*")].map((element) => [
            element.tagName,
            element.children.length === 0 && element.textContent,
            Object.fromEntries([...element.attributes].map(({ name, value }) => [name, value])),
          ]);
        }, String(svg));
      const names = [];
      for (const figure of await page.locator("figure").all()) {
        const svg = await save(page, figure.getByRole("button", { name: "Save SVG" }));
        const drawn = await elements(svg.file);
        expect(drawn).toEqual(await elements(readFileSync(join(folder, "figures", svg.name))));
        const png = await save(page, figure.getByRole("button", { name: "Save PNG" }));
        expect(png.name).toBe(svg.name.replace(".svg", ".png"));
        expect(png.file.toString("latin1", 1, 4)).toBe("PNG");
        expect(png.file.readUInt32BE(16)).toBe(3 * Number(drawn[0][2].width));
        expect(await hasInk(page, png.file)).toBe(true);
        names.push(svg.name);
      }
      expect(names.sort()).toEqual(readdirSync(join(folder, "figures")).sort());
      expect(events).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
    });

    test("saves each table, with scripts off", async () => {
      const { page } = await open(await resultOf(kind), { ...phone, javaScriptEnabled: false });
      for (const folded of (await page.locator("details:not([open]) summary").all()).reverse()) {
        await folded.click();
      }
      const tables = await page.locator("table").all();
      const links = await page.getByRole("link", { name: "Save CSV" }).all();
      expect(links.length).toBe(tables.length);
      expect(links.length).toBeGreaterThan(2);
      for (const [i, link] of links.entries()) {
        const { name, file } = await save(page, link);
        const { data, errors } = Papa.parse(String(file), { header: true, skipEmptyLines: true });
        expect(name).toMatch(/^[a-z0-9-]+\.csv$/);
        expect(errors).toEqual([]);
        expect(data.length).toBeGreaterThanOrEqual(await tables[i].locator("tbody tr").count());
      }
    });

    test("copies its methods and its command, even if the clipboard API refuses", async () => {
      const { page } = await open(await resultOf(kind), phone);
      await page.evaluate(() => document.body.append(document.createElement("textarea")));
      async function pasted(name) {
        await page.getByRole("button", { name }).click();
        await page.getByText("Copied").waitFor();
        await page.locator("textarea").fill("");
        await page.locator("textarea").press("ControlOrMeta+V");
        return page.locator("textarea").inputValue();
      }
      const paragraph = await page.locator("blockquote").textContent();
      expect(paragraph).toContain("residprobe");
      expect(await pasted("Copy the paragraph")).toBe(paragraph);
      await page.evaluate(() => {
        navigator.clipboard.writeText = () => Promise.reject(new Error("refused"));
      });
      expect(await pasted("Copy the command")).toBe(await page.locator("pre").textContent());
      expect(await pasted("Copy the paragraph")).toBe(paragraph);
    });

    test("explains a term by touch and by keyboard, with scripts off", async () => {
      const { page } = await open(await resultOf(kind), { ...phone, javaScriptEnabled: false });
      const term = page.locator("header").getByRole("button", { name: "residual" });
      const shown = page.locator(":popover-open");
      await term.tap();
      expect(await shown.textContent()).toContain("The list of numbers that a model holds");
      const { y, height } = await shown.boundingBox();
      expect([y > 0, y + height < 700]).toEqual([true, true]);
      await page.locator("h1").tap();
      expect(await shown.count()).toBe(0);
      await term.press("Enter");
      expect(await shown.locator("dt").textContent()).toBe("residual");
      await term.press("Escape");
      expect(await shown.count()).toBe(0);
      expect(await page.locator("#terms dt:visible").allTextContents()).toContain("residual");
    });
  });

  /** A study whose data came from a file, so that its next step is a command. */
  function studied(models, options = {}, columns = (_row) => ({})) {
    const dataset = crossedPairs(options);
    for (const row of dataset.rows) Object.assign(row.columns, columns(row));
    dataset.files = [{ path: "experiments/social pressure/pairs.csv", sha256: "" }];
    return study(dataset, { models });
  }

  const two = () => [
    fakeModel({ name: "pythia-160m", signal: () => 0 }),
    fakeModel({ name: "smollm2-135m-instruct" }),
  ];
  const openings = {
    "one model": () => studied([fakeModel()]),
    "two models": () => studied(two()),
    "leaky data": () =>
      studied([fakeModel()], { cue: "uncle " }, (row) => ({ by: `${row.label}` })),
    "leaky data and two models": () =>
      studied(two(), { cue: "uncle " }, (row) => ({ by: `${row.label}` })),
  };

  test.each(Object.keys(openings))(
    "the first screen has the answer and the next step: %s",
    async (name) => {
      const result = await openings[name]();
      const { nextStep } = result.models.at(-1);
      const { page } = await open(result);
      for (const [width, height] of [
        [1280, 720],
        [375, 667],
      ]) {
        await page.setViewportSize({ width, height });
        expect(await page.locator(".steps li:visible").count()).toBe(6 * result.models.length);
        for (const part of await page.locator("h1, .answers, .notes, .next").all()) {
          const box = await part.boundingBox();
          expect(box.y + box.height, `${width} wide`).toBeLessThanOrEqual(height);
        }
        expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
      }
      expect(await page.locator(".next p").textContent()).toBe(`Next: ${nextStep.sentence}`);
      await page.locator(".steps").first().getByRole("button", { name: "look-alikes" }).click();
      expect(await page.locator(":popover-open dt").textContent()).toBe("decoy");
      await page.keyboard.press("Escape");
      await page.locator(".next").getByRole("button", { name: "Copy" }).click();
      await page.getByText("Copied").waitFor();
      await page.evaluate(() => document.body.append(document.createElement("textarea")));
      await page.locator("textarea").press("ControlOrMeta+V");
      expect(await page.locator("textarea").inputValue()).toBe(nextStep.command);
    },
  );

  test("a study's own mistakes filter by a column of its data", async () => {
    // The model confuses the labels in one topic.
    const isFlipped = (text) => text.includes("saw2 ") && !isDecoy(text);
    const signal = (text) => (isUrged(text) !== isFlipped(text) ? 8 : 0);
    const viewport = { width: 375, height: 667 };
    const { page } = await open(await studied([fakeModel({ signal })]), { viewport });
    await page.locator("#mistakes").getByLabel("topic").selectOption("t2 (15 of 15 wrong)");
    const rows = await page.locator("#mistakes tbody tr").allTextContents();
    expect(rows).toEqual(Array(15).fill(expect.stringMatching(/✗.*saw2 /s)));
  });

  test("a saved table runs no formula", async () => {
    const { page } = await open(madeUp({ rows: 10, mark: HOSTILE }).study);
    const { file } = await save(page, page.locator("#mistakes").getByText("Save CSV"));
    const { data } = Papa.parse(String(file), { header: true, skipEmptyLines: true });
    expect(data.map(({ text }) => text.slice(0, 5))).toEqual(Array(15).fill("'=1+1"));
  });

  test("it is dark for a reader in the dark, and light again on paper", async () => {
    const { page } = await open(madeUp().study, { colorScheme: "dark" });
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(await background()).toBe("rgb(22, 24, 28)");
    await page.emulateMedia({ media: "print" });
    expect(await background()).toBe("rgb(255, 255, 255)");
  });
});
