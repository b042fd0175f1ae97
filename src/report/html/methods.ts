import type { DataSummary } from "../../analyses/result.js";
import type { StudyResult } from "../../analyses/study/result.js";
import type { SourceFile } from "../../data/dataset.js";
import type { ModelInfo } from "../../model/types.js";
import { type Definition, dataFacts } from "../../wording/report/names.js";
import { METHODS, modelTraits, versionFact } from "../../wording/report/page.js";
import { copyButton, facts, verbatim } from "./elements.js";
import { type Content, type Html, html } from "./html.js";
import { type DescribedData, fileName, type Section } from "./page.js";

export interface Provenance {
  /** One paragraph, ready to paste into a paper or a post. */
  methods: string;
  command?: string;
  data: DataSummary | DescribedData;
  models: { name: string; info: ModelInfo | null; imported?: SourceFile | null }[];
  settings: Definition[];
  versions: StudyResult["versions"];
}

export function methodsSection(provenance: Provenance): Section {
  const { methods, command, data, models, settings, versions } = provenance;
  const files = [...data.files, ...models.flatMap((model) => model.imported ?? [])];
  const entries: [Content, Content][] = [
    ...("facts" in data ? data.facts : dataFacts(data)),
    ...files.map((file): [Content, Content] => [verbatim(fileName(file)), hash(file.sha256)]),
    ...models.map(({ name, info }): [Content, Content] => [verbatim(name), describeModel(info)]),
    ...settings,
    versionFact(versions),
  ];
  const body = html`<blockquote>${methods}</blockquote>${copyButton(METHODS.copyParagraph)}
    <h3>${METHODS.repeat}</h3>
    ${command && html`<pre>${command}</pre>${copyButton(METHODS.copyCommand)}`}
    ${facts(entries)}`;
  return { ...METHODS, body };
}

function hash(sha256: string): Html {
  return html`<code class="hash">sha256 ${sha256}</code>`;
}

function describeModel(info: ModelInfo | null): Content {
  return info ? html`${modelTraits(info)}<br>${hash(info.identity)}` : METHODS.unknownModel;
}
