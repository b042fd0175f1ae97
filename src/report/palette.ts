/** Colour never carries a meaning alone: each use also has a shape, a dash or a label. */
export const LIGHT = {
  paper: "#fffefb",
  panel: "#f5f3ed",
  ink: "#1d1f23",
  muted: "#5d626b",
  rule: "#dcdad3",
  blue: "#0f62a8",
  orange: "#b84e00",
  green: "#0b7358",
  purple: "#8c4a9e",
};

export type Palette = typeof LIGHT;

export const DARK: Palette = {
  paper: "#16181c",
  panel: "#20232a",
  ink: "#e7e5df",
  muted: "#a2a7b0",
  rule: "#383c44",
  blue: "#6db4f2",
  orange: "#f5a25d",
  green: "#5cc9a7",
  purple: "#d2a0e0",
};

/** The page's custom properties, so that an inline figure follows the reader's theme. */
export const THEMED = Object.fromEntries(
  Object.keys(LIGHT).map((name) => [name, `var(--${name})`]),
) as Palette;

export const SANS = "-apple-system, BlinkMacSystemFont, 'Segoe UI', Roboto, Arial, sans-serif";

/** Each kind of prompt has the same colour and shape in every figure. */
export const ROLE_STYLES = {
  negative: { color: "blue", symbol: "circle" },
  decoy: { color: "green", symbol: "square" },
  positive: { color: "orange", symbol: "triangle" },
} as const;

export type Role = keyof typeof ROLE_STYLES;
