export const PROBE_NAMES = ["logistic", "mean-diff", "ridge", "gradient-descent"] as const;
export type ProbeName = (typeof PROBE_NAMES)[number];
