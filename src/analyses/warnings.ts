export interface Warnings {
  all: string[];
  add(warning: string): void;
}

/** Keeps each distinct warning, and passes it on at once. */
export function collectWarnings(
  first: readonly string[],
  onWarning?: (warning: string) => void,
): Warnings {
  const all: string[] = [];
  function add(warning: string): void {
    if (all.includes(warning)) return;
    all.push(warning);
    onWarning?.(warning);
  }
  for (const warning of first) add(warning);
  return { all, add };
}
