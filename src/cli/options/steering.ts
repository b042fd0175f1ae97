export const STRENGTH_OPTION = {
  strength: {
    type: "string",
    describe: "How far, as a share of a residual's length. May be negative (default: 0.25)",
  },
} as const;
