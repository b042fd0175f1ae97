import type { Check, CheckKind, CheckStatus } from "../result.js";

/** The false-alarm rate allowed for a whole model, over all its layers and positions. */
export const ALPHA = 0.05;

export const NEEDS_MODEL = "This check needs the model, and these residuals were imported.";

/** A maker of one check's outcomes. */
export function outcomes(kind: CheckKind, title: string) {
  return (status: CheckStatus, reason: string): Check => ({ kind, title, status, reason });
}
