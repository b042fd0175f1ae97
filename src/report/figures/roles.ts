/** Each kind of prompt has the same colour and shape in every figure. */
export const ROLE_STYLES = {
  negative: { color: "blue", symbol: "circle" },
  decoy: { color: "green", symbol: "square" },
  positive: { color: "orange", symbol: "triangle" },
} as const;

export type Role = keyof typeof ROLE_STYLES;
