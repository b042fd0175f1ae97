import { once } from "node:events";
import { text } from "node:stream/consumers";
import { Worker } from "node:worker_threads";
import { expect, test } from "vitest";
import { load } from "../support/models.js";
import { PAIRS, runNode, TINY } from "./support.js";

const INDEX = new URL("../../dist/index.js", import.meta.url).href;

const IN_WORKER = `
  const { parentPort, workerData } = require("node:worker_threads");
  import(workerData.index).then(async ({ loadModel, study, toDataset }) => {
    const model = await loadModel(workerData.model, { cache: false });
    const { values } = await model.extract(["Hello"]);
    const { models } = await study(toDataset(workerData.pairs), { models: [model], layers: [0] });
    model.dispose();
    parentPort.postMessage({ values, layers: models[0].layers.length });
  });`;

test("the library works in two worker threads at once, and prints nothing", async () => {
  const { values } = await (await load(TINY)).extract(["Hello"]);
  const workerData = { index: INDEX, model: TINY, pairs: PAIRS };
  const inWorker = () => {
    const worker = new Worker(IN_WORKER, { eval: true, stdout: true, stderr: true, workerData });
    return Promise.all([once(worker, "message"), text(worker.stdout), text(worker.stderr)]);
  };
  for (const outcome of await Promise.all([inWorker(), inWorker()])) {
    expect(outcome).toEqual([[{ values, layers: 1 }], "", ""]);
  }
});

test("importing the library loads neither the addon nor a heavy package", async () => {
  const heavy =
    /node_modules.(@observablehq|linkedom|undici|yargs|ml-|saxes|jschardet|jsonc-parser|string-width)/;
  const script = `
    import { createRequire, registerHooks } from "node:module";
    registerHooks({
      load(url, context, next) {
        if (${heavy}.test(url)) throw new Error(url);
        return next(url, context);
      },
    });
    await import(${JSON.stringify(INDEX)});
    const loaded = Object.keys(createRequire(${JSON.stringify(INDEX)}).cache);
    console.log(loaded.filter((path) => path.endsWith(".node")).length);`;
  expect(await runNode(["--input-type=module", "-e", script])).toEqual({
    code: 0,
    stdout: "0\n",
    stderr: "",
  });
});
