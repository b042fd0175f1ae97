import { countGroups, mean, mergeGroups } from "../../../stats/index.js";
import { cellsOf } from "../../columns.js";
import type { Design } from "../../design.js";
import { MIN_GROUPS, MIN_OF_A_LABEL, withGuards } from "../../design.js";
import type { Plan } from "../../plan.js";
import { probeFeatures } from "../../plan.js";
import { isWord, wordsOf } from "../../words.js";
import type { BaselineInputs, ProbedBaseline } from "../baselines/index.js";
import { leadOverChance, probeBaselines } from "../baselines/index.js";
import type { Control, Wording } from "./control.js";

/** A row that shares its words with a training row of the other label drags these below chance. */
const WITNESSES: readonly string[] = ["tokens", "firstToken", "lastToken"];
const MAX_COLUMNS_TRIED = 5;
const MIN_GAIN = 0.1;
const WORDS_NAMED = 5;

function belowChance(design: Design, { name, score, byGroup }: ProbedBaseline): boolean {
  return WITNESSES.includes(name) && score.auroc < 0.4 && leadOverChance(design, byGroup) < -3;
}

/** Probes the wording, and does so again with guards if that shows related rows across the folds. */
export async function probeWording(
  given: Plan,
  tokensOf: BaselineInputs["tokensOf"],
): Promise<Wording> {
  const inputs = { tokensOf, pass: null };
  const plain = await probeBaselines(given, "text-baselines", inputs);
  if (!plain.some((baseline) => belowChance(given.design, baseline))) {
    return { ...given, baselines: plain, related: null };
  }
  given.warn({ code: "guarded" });
  const plan = { ...given, design: withGuards(given.design) };
  const baselines = await probeBaselines(plan, "text-baselines", inputs);
  const related = {
    stillBelowChance: baselines
      .filter((baseline) => belowChance(plan.design, baseline))
      .map(({ name }) => name),
    column: await findGroupColumn(
      given,
      plain.filter((baseline) => belowChance(given.design, baseline)),
    ),
    words: sharedWords(given.design),
  };
  return { ...plan, baselines, related };
}

/** The column with most values whose groups bring these baselines well back towards chance. */
async function findGroupColumn(
  plan: Plan,
  witnesses: readonly ProbedBaseline[],
): Promise<string | null> {
  const { design } = plan;
  const candidates = design.columns
    .map((column) => ({ column, cells: cellsOf(design, column) }))
    .filter(({ cells }) => !cells.includes(""))
    .map(({ column, cells }) => {
      const numbered = mergeGroups(cells);
      return { column, numbered, ...countGroups(design.labels, numbered) };
    })
    .filter(
      ({ groups, withRarerLabel }) =>
        groups >= MIN_GROUPS && groups < design.labels.length && withRarerLabel >= MIN_OF_A_LABEL,
    )
    .sort((a, b) => b.groups - a.groups);
  for (const { column, numbered } of candidates.slice(0, MAX_COLUMNS_TRIED)) {
    const regrouped = {
      ...design,
      groups: numbered,
      folds: design.target.assignFolds(numbered, design.seed),
    };
    const gains: number[] = [];
    for (const { features, score } of witnesses) {
      const { byGroup } = await probeFeatures({ ...plan, design: regrouped }, features);
      gains.push(mean(byGroup) - score.auroc);
    }
    if (mean(gains) >= MIN_GAIN) return column;
  }
  return null;
}

/** The rarest words that stand under both labels, in different groups. */
function sharedWords({ dataset, labels, groups }: Design): string[] {
  const seen = new Map<string, { first: number; rows: number; isShared: boolean }>();
  for (const [row, { text }] of dataset.rows.entries()) {
    for (const word of new Set(wordsOf(text).filter(isWord))) {
      const found = seen.get(word) ?? { first: row, rows: 0, isShared: false };
      found.rows++;
      found.isShared ||= labels[row] !== labels[found.first] && groups[row] !== groups[found.first];
      seen.set(word, found);
    }
  }
  const shared = [...seen]
    .filter(([, { isShared, rows }]) => isShared && rows <= labels.length / 4)
    .sort(([, a], [, b]) => a.rows - b.rows);
  return shared.slice(0, WORDS_NAMED).map(([word]) => word);
}

/** Did the guards keep related rows apart? Without guards there is nothing to check. */
export const relatedRows: Control<"related-rows"> = {
  kind: "related-rows",
  start: ({ related }) => ({
    keys: { guarded: related !== null, related },
    judge: (layers) =>
      layers.map(() => ({
        outcomes: related
          ? [{ status: related.stillBelowChance.length > 0 ? "failed" : "passed" }]
          : [],
      })),
  }),
};
