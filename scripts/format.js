// npm run format
import { perform } from "./steps/commands.js";
import { installDependencies } from "./steps/dependencies.js";
import { format } from "./steps/lint.js";

perform(() => {
  installDependencies();
  format();
});
