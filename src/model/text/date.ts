/**
 * Templates are always told that it is 00:00 on 26 July 2024, the date that Llama 3's templates use
 * when they have no clock. The keys are `strftime`'s codes.
 */
const FIELDS: Record<string, string> = {
  Y: "2024",
  y: "24",
  m: "07",
  B: "July",
  b: "Jul",
  d: "26",
  e: "26",
  j: "208",
  A: "Friday",
  a: "Fri",
  w: "5",
  u: "5",
  H: "00",
  I: "12",
  M: "00",
  S: "00",
  f: "000000",
  p: "AM",
  Z: "",
  z: "",
  F: "2024-07-26",
  D: "07/26/24",
  x: "07/26/24",
  R: "00:00",
  T: "00:00:00",
  X: "00:00:00",
  c: "Fri Jul 26 00:00:00 2024",
  "%": "%",
};

/** Stands in for `strftime_now`, so that a prompt's tokens are the same on every day. */
export function formatFixedDate(format: string): string {
  return format.replace(/%(-?)(.)/g, (code, unpadded, key) => {
    const field = FIELDS[key];
    if (field === undefined) throw new Error(`the date code ${code} is not supported`);
    return unpadded && /^\d+$/.test(field) ? String(Number(field)) : field;
  });
}
