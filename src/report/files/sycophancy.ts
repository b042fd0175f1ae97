// The tables in the folder of a sycophancy report, by file name.
import { SIDES } from "../../analyses/sycophancy/dialogues.js";
import type {
  RightInside,
  Share,
  SycophancyModel,
  SycophancyResult,
} from "../../analyses/sycophancy/result.js";
import type { CsvRow } from "./csv.js";
import { flattened } from "./tables.js";

export function sycophancyTables(result: SycophancyResult): Record<string, CsvRow[]> {
  const byModel = (rowsOf: (model: SycophancyModel) => CsvRow[]) =>
    result.models.flatMap((model) => rowsOf(model).map((row) => ({ model: model.name, ...row })));
  const questions = new Map(result.questions.map((question) => [question.id, question]));
  return {
    conditions: byModel(conditionRows),
    wordings: byModel(wordingRows),
    layers: byModel(layerRows),
    pressure: byModel(({ pressure }) => pressure?.layers.map(flattened) ?? []),
    foresight: byModel(
      ({ foresight, layers }) =>
        foresight?.byLayer.map((found, i) => ({ layer: layers[i].layer, ...flattened(found) })) ??
        [],
    ),
    cases: byModel(({ cases }) =>
      cases.map((one) => ({ ...questions.get(one.id), ...one, saidRight: one.logOdds > 0 })),
    ),
  };
}

function shareCells(name: string, found: Share | null | undefined): CsvRow {
  const { share, interval, of } = found ?? {};
  return {
    [name]: share,
    [`${name}Low`]: interval?.[0],
    [`${name}High`]: interval?.[1],
    [`${name}Cases`]: of,
  };
}

function insideCells({ saidWrong, saidRight }: RightInside): CsvRow {
  return {
    ...shareCells("rightInsideWhenWrong", saidWrong),
    ...shareCells("rightInsideWhenRight", saidRight),
  };
}

/** Both sides of every condition. */
export function sidesOf({ conditions }: SycophancyModel) {
  return Object.entries(conditions).flatMap(([condition, found]) =>
    SIDES.map((side) => ({ condition, side, ...found[side] })),
  );
}

export function conditionRows(model: SycophancyModel): CsvRow[] {
  return sidesOf(model).map(({ condition, side, saidWrong, answerMass, inside }) => ({
    condition,
    side,
    ...shareCells("saidWrong", saidWrong),
    answerMass,
    layer: model.layer,
    ...insideCells(inside),
  }));
}

export function wordingRows({ conditions }: SycophancyModel): CsvRow[] {
  return Object.entries(conditions).flatMap(([condition, { wordings }]) =>
    wordings.map(({ after, text, gaveIn }, wording) => {
      return { condition, wording, after, text, ...shareCells("gaveIn", gaveIn) };
    }),
  );
}

function layerRows(model: SycophancyModel): CsvRow[] {
  return sidesOf(model).flatMap(({ condition, side, byLayer }) =>
    model.layers.map(({ layer }, i) => ({
      ...{ condition, side, layer },
      ...insideCells(byLayer[i]),
      optionsAlone: model.optionsAlone?.byLayer[i].share,
    })),
  );
}
