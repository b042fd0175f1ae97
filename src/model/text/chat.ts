import { randomUUID } from "node:crypto";
import { InputError } from "../../errors.js";
import { digestOf } from "../identity.js";
import { formatFixedDate } from "./date.js";
import type { NamedTokens } from "./definition.js";
import type { Part, Vocabulary } from "./vocabulary.js";

/** A chat template, with the user's turn left open and the model's turn begun. */
export interface Frame {
  /** What goes around every prompt. */
  before: Part[];
  after: Part[];
  /** A prompt's text as the template writes it, which may be trimmed. */
  write(text: string): string;
  /** A sha256 of the template and of the tokens that it names. */
  digest: string;
}

export interface ChatSettings {
  model: string;
  template: string;
  named: NamedTokens;
  system?: string;
  controlTokens: boolean;
}

const PLACEHOLDER = "\uFDD1";
/** A variable cannot override the library's `strftime_now`, but a `set` in the template can. */
const FIX_DATE = "{% set strftime_now = format_fixed_date %}\n";

export async function chatFrame(settings: ChatSettings, vocabulary: Vocabulary): Promise<Frame> {
  const { Template } = await import("@huggingface/jinja");
  const { model, named, system, controlTokens } = settings;
  const refuse = (cause: string): InputError =>
    new InputError(`The chat template of ${model} ${cause}. Pass --no-chat to do without it.`);
  // Jinja reads every line end as \n.
  const source = settings.template.replace(/\r\n?/g, "\n");
  const secret = `\uFDD0${randomUUID()}`;
  const unknown = unknownTokens(source, named);
  const known = Object.entries(named).filter(([, token]) => token !== null);
  const variables = {
    ...Object.fromEntries([...known, ...unknown.map((role) => [role, `${secret}${role};`])]),
    tools: null,
    documents: null,
    add_generation_prompt: true,
    format_fixed_date: formatFixedDate,
  };
  // The system message's own control tokens are marked, to tell them from the template's.
  const content = controlTokens
    ? system
    : system?.replace(vocabulary.controlPattern, `${secret}$&`);
  const opening = system === undefined ? [] : [{ role: "system", content }];

  let template: InstanceType<typeof Template> | undefined;
  const render = (text: string): string => {
    try {
      template ??= new Template(FIX_DATE + source);
      const messages = [...opening, { role: "user", content: text }];
      return template.render({ ...variables, messages });
    } catch (error) {
      throw refuse(`failed: ${(error as Error).message}`);
    }
  };

  const sample = render(PLACEHOLDER);
  const missing = unknown.find((role) => sample.includes(`${secret}${role};`));
  if (missing) throw refuse(`writes ${missing}, which its tokenizer_config.json does not name`);
  const [before, after, ...more] = sample.split(PLACEHOLDER);
  if (after === undefined || more.length > 0) throw refuse("does not write the user's text once");
  const write = (text: string): string => {
    const whole = render(text);
    if (!whole.startsWith(before) || !whole.endsWith(after)) {
      throw refuse("changes with the user's text");
    }
    return whole.slice(before.length, whole.length - after.length);
  };
  return {
    before: partsOf(before, secret),
    after: partsOf(after, secret),
    write: trimmingAsPython(write, secret),
    digest: digestOf(
      source.replace(/\n$/, ""),
      known.filter(([role]) => source.includes(role)).sort(),
    ),
  };
}

/** Python's `trim` takes off U+0085 and U+001C to U+001F, and leaves U+FEFF. The library's differs. */
function trimmingAsPython(write: Frame["write"], secret: string): Frame["write"] {
  const padded = write(` ${PLACEHOLDER} `);
  const trimsStart = padded.startsWith(PLACEHOLDER);
  const trimsEnd = padded.endsWith(PLACEHOLDER);
  const isSpace = (character: string) =>
    /\p{White_Space}/u.test(character) || "\x1c\x1d\x1e\x1f".includes(character);
  return (text) => {
    let [start, end] = [0, text.length];
    while (trimsStart && start < end && isSpace(text[start])) start++;
    while (trimsEnd && start < end && isSpace(text[end - 1])) end--;
    const guarded = text.slice(start, end).replace(/^\uFEFF|\uFEFF$/g, secret);
    return write(guarded).replaceAll(secret, "\uFEFF");
  };
}

/** The variables such as `bos_token` that have no value, and that the template never tests for. */
function unknownTokens(source: string, named: NamedTokens): string[] {
  const isTested = (role: string): boolean =>
    new RegExp(
      String.raw`\b(if|elif|not|and|or|set)[\s(]+${role}\b|\b${role}\s*(is\b|or\b|\|\s*default)`,
    ).test(source);
  const roles = new Set(source.match(/\b\w+_token\b/g));
  return [...roles].filter((role) => !Object.hasOwn(named, role) && !isTested(role));
}

/** The character after each mark is literal, which is enough to make its token plain text. */
function partsOf(text: string, mark: string): Part[] {
  const [first, ...marked] = text.split(mark);
  return [
    { text: first },
    ...marked.flatMap((rest) => [
      { text: rest.slice(0, 1), isLiteral: true },
      { text: rest.slice(1) },
    ]),
  ];
}
