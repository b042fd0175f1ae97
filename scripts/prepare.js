// npm's `prepare`, which gives an install from a git URL its dist/.
import { compileTypeScript } from "./steps/checkout.js";
import { perform } from "./steps/commands.js";

perform(compileTypeScript);
