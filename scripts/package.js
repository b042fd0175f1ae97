// npm run package: makes the tarball, with a prebuilt addon for each platform.
import { compileTypeScript, installDependencies } from "./steps/checkout.js";
import { perform, SetupError } from "./steps/commands.js";
import { requireNode } from "./steps/requirements.js";
import { packTarball, tarballPath } from "./steps/tarball.js";
import { canBuild, PREBUILT } from "./steps/variants.js";

perform(() => {
  requireNode();
  const missing = PREBUILT.filter((platform) => !canBuild(platform));
  if (missing.length > 0) {
    const packages = missing.map(({ debianPackage }) => debianPackage).join(" ");
    throw new SetupError(`Packaging needs x64 Debian or Ubuntu, and: sudo apt install ${packages}`);
  }
  installDependencies();
  compileTypeScript();
  packTarball(PREBUILT);
  console.log(tarballPath());
});
