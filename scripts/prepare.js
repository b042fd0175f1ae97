// npm's `prepare`, which gives an install from a git URL its dist/.
import { perform } from "./steps/commands.js";
import { compileTypeScript } from "./steps/typescript.js";

perform(compileTypeScript);
