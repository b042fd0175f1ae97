import { binOf, runVisibly } from "./commands.js";
import { filesUnder } from "./stamp.js";

const biome = (...args) => [...binOf("@biomejs/biome", "biome"), "check", ...args];

function clangFormat(...args) {
  const sources = filesUnder("native").filter((file) => /\.(cpp|h)$/.test(file));
  return [...binOf("@wasm-fmt/clang-format", "clang-format"), ...args, ...sources];
}

export function lint() {
  const remedy = "`npm run format` fixes what can be fixed by rule.";
  runVisibly(biome("--error-on-warnings"), `Biome found problems. ${remedy}`);
  runVisibly(clangFormat("--dry-run", "--Werror"), `The C++ is not formatted. ${remedy}`);
}

export function format() {
  runVisibly(clangFormat("-i"), "clang-format failed.");
  runVisibly(biome("--write"), "Biome found problems that it cannot fix.");
}
