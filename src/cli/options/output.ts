export const JSON_OPTION = {
  json: { type: "boolean", describe: "Print one JSON document and nothing else" },
} as const;

export const OVERWRITE_OPTION = {
  overwrite: { type: "boolean", describe: "Replace that file if it exists" },
} as const;

/** For a command that prints its answer. See `openOutput`. */
export const OUTPUT_OPTIONS = {
  ...JSON_OPTION,
  out: { type: "string", describe: "Write the answer to this file, as JSON if it ends in .json" },
  ...OVERWRITE_OPTION,
} as const;

/** For a command whose answer has a row for each prompt or layer. */
export const TABLE_OPTIONS = {
  ...JSON_OPTION,
  out: { type: "string", describe: "Write the answer to this .json, .csv or .txt file" },
  ...OVERWRITE_OPTION,
} as const;

/** For a command that writes a report. See `openReport`. */
export const REPORT_OPTIONS = {
  ...JSON_OPTION,
  out: { type: "string", describe: "The report's folder (default: a new one under results/)" },
  overwrite: { type: "boolean", describe: "Replace an earlier run in that folder" },
} as const;

export const SEED_OPTION = {
  seed: { type: "string", describe: "For folds, shuffles and samples (default: 0)" },
} as const;
