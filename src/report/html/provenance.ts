import { win32 } from "node:path";
import type { DataSummary } from "../../analyses/result.js";
import type { StudyResult } from "../../analyses/study/result.js";
import type { SourceFile } from "../../data/dataset.js";
import type { ModelInfo } from "../../model/types.js";
import { columnsUsed, dataSize, labelsUsed } from "../wording.js";
import { facts } from "./elements.js";
import { type Content, type Html, html } from "./html.js";
import type { Section } from "./shell.js";

export interface Provenance {
  /** One paragraph, ready to paste into a paper or a post. */
  methods: string;
  command?: string;
  data: DataSummary;
  models: { name: string; info: ModelInfo | null; imported?: SourceFile | null }[];
  settings: [name: string, value: string][];
  versions: StudyResult["versions"];
}

/** Without its folder, which may name the user. Windows's rules split at either kind of slash. */
export function fileName(file: SourceFile): string {
  return win32.basename(file.path);
}

export function methodsSection(provenance: Provenance): Section {
  const { methods, command, data, models, settings, versions } = provenance;
  const files = [...data.files, ...models.flatMap((model) => model.imported ?? [])];
  const entries: [Content, Content][] = [
    ["Data", dataSize(data)],
    ["Columns", columnsUsed(data)],
    ["Labels", labelsUsed(data)],
    ...files.map((file): [Content, Content] => [fileName(file), hash(file.sha256)]),
    ...models.map(({ name, info }): [Content, Content] => [name, describeModel(info)]),
    ...settings,
    ["Versions", `residprobe ${versions.residprobe}, Node ${versions.node}, ${versions.platform}`],
  ];
  const body = html`<blockquote>${methods}</blockquote>
    <h3>To repeat this run</h3>
    ${command && html`<pre>${command}</pre>`}
    ${facts(entries)}`;
  return { name: "Methods", heading: "Methods", body };
}

function hash(sha256: string): Html {
  return html`<code class="hash">sha256 ${sha256}</code>`;
}

function describeModel(info: ModelInfo | null): Content {
  if (!info) return "Imported residuals, from a model that the file does not record";
  const traits = [
    `${info.layers} layers of width ${info.width}`,
    `precision ${info.precision}`,
    info.bos ? "a start token" : "no start token added",
    info.chat ? "chat template" : "no chat template",
    info.system !== undefined && `system message "${info.system}"`,
    info.controlTokens && "control tokens read from the text",
  ];
  return html`${traits.filter(Boolean).join(", ")}<br>${hash(info.identity)}`;
}
