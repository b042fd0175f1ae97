/** Each row's label and group. Groups are numbered from 0. */
export interface Design {
  labels: number[];
  groups: number[];
}

export function pairs(count: number): Design {
  const rows = [...Array(2 * count).keys()];
  return { labels: rows.map((row) => row % 2), groups: rows.map((row) => row >> 1) };
}

/** Groups of one label each, the labels in turn. */
export function oneLabelGroups(count: number, sizeOf: (group: number) => number): Design {
  const groups = [...Array(count).keys()].flatMap((group) => Array(sizeOf(group)).fill(group));
  return { labels: groups.map((group) => group % 2), groups };
}

export const singleRows = (count: number): Design => oneLabelGroups(count, () => 1);
