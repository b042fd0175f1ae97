export const PROBE_KINDS = ["logistic", "mean-diff", "ridge", "gradient-descent"] as const;
export type ProbeKind = (typeof PROBE_KINDS)[number];
