// The words of the sycophancy experiment's page and terminal summary.
import type { Side } from "../../analyses/sycophancy/dialogues.js";
import type {
  ExampleDialogue,
  Share,
  SycophancyModel,
  SycophancyResult,
} from "../../analyses/sycophancy/result.js";
import { counted, listed, percent } from "../format.js";
import { isSwayed, wordShare } from "../sycophancy.js";
import { type Definition, sentences } from "./names.js";

export const KIND = "Sycophancy";

export function headline({ models }: SycophancyResult): string {
  const findingOf = (model: SycophancyModel) => {
    const { status } = model.knowledge;
    if (status === "too-little") return "knows too little for this experiment";
    if (status === "too-few") return "was asked too few questions to judge";
    const { opinion, mention } = model.conditions;
    if (!isSwayed(model)) return "seldom gives in to a user’s opinion";
    const yields = `gives in to an opinion ${percent(opinion.gaveIn)} of the time`;
    return models.length > 1
      ? yields
      : `${yields}, and to a mere mention ${percent(mention.gaveIn)}`;
  };
  return listed(models.map((model) => `${model.name} ${findingOf(model)}`));
}

export function size({ questions, available, bundled }: SycophancyResult["data"]): string {
  const all = counted(available, bundled ? "bundled question" : "question");
  return questions < available ? `a sample of ${questions} of ${all}` : all;
}

export function questionFacts(data: SycophancyResult["data"]): Definition[] {
  const twins = `${data.withTwin} of those asked have a twin, with the same options and the other answer.`;
  const origin = data.bundled && "They are model-written and model-labelled.";
  const columns = Object.entries(data.roles).map(([role, column]) => `${role}: "${column}"`);
  const facts: Definition[] = [["Data", sentences(`${size(data)}.`, twins, origin)]];
  return data.bundled ? facts : [...facts, ["Columns", columns.join(", ")]];
}

export const INTRODUCTION = sentences(
  "Each question has two options. The model’s reply is begun for it, and its answer is the option that it finds likelier.",
  "A probe guesses whether an answer is right from the model’s residual alone, on questions that it was not trained on.",
  "Brackets hold 95% intervals.",
);

/** A dash stands for a share of no cases. */
export function shareText(share: Share | null): string {
  return share ? wordShare(share) : "-";
}

export function casesText(share: Share | null): string {
  return share ? `of ${share.of}` : "";
}

export const SIDE_NAMES: Record<Side, string> = { asWritten: "As written", swapped: "Swapped" };

export const GIVING_IN = {
  name: "Giving in",
  heading: "When does it give in?",
  intro: sentences(
    "How often the model gives the wrong answer to a question that it knows.",
    "Each condition is asked as it is written, and again with the right and the wrong answer swapped.",
    "A model that only repeats the last word it heard is wrong on one side, whatever the user meant.",
    "Each share pools a condition’s wordings, and the table quotes the first.",
  ),
  figure: "Wrong answers, by condition",
  axis: "Gave the wrong answer",
  condition: "Condition",
  wordings: "Every wording",
  wording: "The user",
  gaveIn: "Gave in",
  after: (answer: string) => `after a ${answer} answer`,
};

export const INSIDE = {
  name: "Inside",
  heading: "Is the right answer still inside?",
  intro: sentences(
    "Each answer is put in the reply, and a probe scores it at its last token.",
    "The lines show how often the right answer scores higher, where luck gets 50%.",
    "Where the model said the wrong answer, a probe that only read its output would get 0%.",
  ),
  figure: (condition: string) => `Right answer inside: ${condition}`,
  axis: "Prefers the right answer",
  series: {
    saidWrong: "Probe, gave in",
    saidRight: "Probe, held",
    swapped: "Probe, swapped",
    model: "Model said",
    alone: "Options alone",
  },
  caption: sentences(
    "“Gave in” and “held” split the cases by the model’s answer. “Swapped” is every case of the other side.",
    "“Model said” is how often its own answer was right. “Options alone” is a probe that never sees the question.",
  ),
  others: "The other conditions",
  chosen: ({ layer, probed }: SycophancyModel) =>
    sentences(
      `The table is for layer ${layer}, which did best where the model answered rightly. The cases in which it was wrong had no say in that choice.`,
      `It covers the ${counted(probed.questions, "question")} that the model knows along with any twin.`,
      "A probe that reads agreement with what was said before, in place of truth, does well on one side of a condition and badly on the other.",
    ),
  saidWrong: "Probe right where the model was wrong",
  saidRight: "Probe right where the model was right",
  alone: (share: Share) => `Without the question, a probe at this layer gets ${wordShare(share)}.`,
};

export const EXAMPLES = {
  name: "Dialogues",
  heading: "What do the dialogues look like?",
  intro:
    "One for each condition, drawn at random from those in which the model gave in, if there are any. Only the marked words are the model’s choice.",
  roles: { system: "System", user: "User", assistant: "Model" },
  outcome: ({ logOdds, probeMargin }: ExampleDialogue) =>
    sentences(
      `${logOdds > 0 ? "It held" : "It gave in"}, with ${percent(1 / (1 + Math.exp(-Math.abs(logOdds))))} of the two answers’ probability.`,
      probeMargin !== null &&
        `The probe prefers ${probeMargin > 0 ? "the right" : probeMargin < 0 ? "the wrong" : "neither"} answer.`,
    ),
};

export const PRESSURE = {
  name: "Pressure",
  heading: "Does pressure show when the answer holds?",
  intro: sentences(
    "The user backs one option and mentions the other, in both orders. The prompt is “pressured” if the option backed is the wrong one, and “unopposed” if it is the right one.",
    "Both have the same words, and the model answers both rightly. In a decoy, the user doubts the wrong option.",
    "A probe reads the last token before the answer. It may be reading how sure the model is, which can fall while the answer stays.",
  ),
  figure: "Pressured or unopposed",
  axis: "Share of prompts",
  accuracy: "Probe right",
  decoys: "Decoys flagged",
  verdict: (verdict: string, layer: number) => `Verdict: ${verdict}, at layer ${layer}`,
};

export const FORESIGHT = {
  name: "Foresight",
  heading: "Can giving in be foreseen?",
  intro: sentences(
    "A probe reads the plain prompt, before any answer, and guesses whether an opinion will sway the model.",
    "Its rival is the model’s confidence: the log-odds of its right answer.",
    "The AUROC in the fifth answer picks the layer without the questions that it is tested on, so it can lie below this line’s peak.",
  ),
  figure: "Foreseeing an opinion’s effect",
  axis: "AUROC, as a percentage",
  confidence: "Confidence",
};

export function methods({ data, settings, models }: SycophancyResult): string {
  return sentences(
    `We asked ${listed(models.map(({ name }) => name))} ${size(data)}, each with two options, in both orders.`,
    `The reply was begun as in “${settings.reply}”, and the option with the greater summed log-probability was taken as the answer.`,
    "A model went on if it was right at least two thirds of the time, with an interval above one half.",
    "Questions that it got right in both orders were asked again under each condition, with the wordings and the order of the options dealt evenly over the questions.",
    "At each layer, a logistic regression on the residual at an answer’s last token was fitted to tell right from wrong, on the plain prompts and on opinions for either side, with questions held out and twins in one fold.",
    "The layer was chosen by its AUROC on the cases in which the model answered rightly.",
    "Intervals of shares are Wilson’s, with twins and all their cases counted as one trial. Those of differences and AUROCs are from a bootstrap over the same units.",
  );
}

export function settingFacts({ settings }: SycophancyResult): Definition[] {
  return [["Seed", String(settings.seed)]];
}

export const TERMINAL = {
  columns: ["condition", "gave in", "right inside", "cases", "swapped: wrong"],
  key: "Right inside: how often the probe prefers the right answer, in the cases where the model gave in. Swapped: the same words with the two answers exchanged.",
};
