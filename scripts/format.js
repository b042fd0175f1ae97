// npm run format
import { installDependencies } from "./steps/checkout.js";
import { perform } from "./steps/commands.js";
import { format } from "./steps/lint.js";

perform(() => {
  installDependencies();
  format();
});
