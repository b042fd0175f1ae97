// npm run build
import { buildCheckout } from "./steps/checkout.js";
import { perform } from "./steps/commands.js";

perform(buildCheckout);
