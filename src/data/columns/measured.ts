// The columns in which a study saves a model's answers, so that the next study can tell them apart
// from what the file says about its prompts.

/** `model` is a word for the model, such as "gpt2". */
export function measuredNames(model: string) {
  return {
    answer: `${model}_answer`,
    first: `${model}_p_first`,
    second: `${model}_p_second`,
    logOdds: `${model}_log_odds`,
  };
}

/** Known by a model's three columns of numbers together, so a user's own "gold_answer" is not. */
export function measuredColumns(columns: readonly string[]): string[] {
  const present = new Set(columns);
  const ending = measuredNames("").first;
  return columns.flatMap((column) => {
    if (!column.endsWith(ending)) return [];
    const names = measuredNames(column.slice(0, -ending.length));
    const isWhole = present.has(names.second) && present.has(names.logOdds);
    return isWhole ? Object.values(names).filter((name) => present.has(name)) : [];
  });
}
