import { InputError } from "../errors.js";

/** The hub withholds a repository: it is gated, private or gone, or its name is wrong. */
export class RefusalError extends InputError {}

export const ACCESS_ADVICE =
  "accept its terms on the hub, and set HF_TOKEN to a valid token or run `hf auth login`.";
