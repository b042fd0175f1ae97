import type { z } from "zod";
import { flagOf, parseOptions } from "../../options.js";
import type { Destination } from "../files/destination.js";

/** What was typed, under the names of the library's options. One that was left out is absent. */
export interface Args extends Destination {
  /** The words after the command's name that belong to no flag. */
  operands: string[];
  json?: boolean;
  [option: string]: unknown;
}

/** The flags that are options of `schema`, checked by it. */
export function optionsFor<Schema extends z.ZodObject>(
  schema: Schema,
  args: Args,
): z.input<Schema> {
  const options = Object.fromEntries(Object.entries(args).filter(([key]) => key in schema.shape));
  parseOptions(schema, options, ([key]) => flagOf(key));
  return options as z.input<Schema>;
}
