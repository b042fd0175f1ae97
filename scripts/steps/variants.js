// The builds of the addon besides the checkout's own. Each is made in out/NAME.
import { join } from "node:path";
import { isInstalled, ROOT } from "./commands.js";

/** `debianPackage` provides the compiler, and `defines` are CMake variables. */
function variant(name, debianPackage, [cCompiler, compiler], defines) {
  const folder = join(ROOT, "out", name);
  return {
    name,
    debianPackage,
    compiler,
    folder,
    addon: join(folder, "Release/residprobe.node"),
    defines: {
      CMAKE_C_COMPILER: cCompiler,
      CMAKE_CXX_COMPILER: compiler,
      RESIDPROBE_STRICT: "ON",
      ...defines,
    },
  };
}

const OWN_GCC = ["gcc", "g++"];
const gcc = (prefix, suffix = "") => [`${prefix}-gcc${suffix}`, `${prefix}-g++${suffix}`];

const standalone = (system, processor) => ({
  CMAKE_SYSTEM_NAME: system,
  CMAKE_SYSTEM_PROCESSOR: processor,
  RESIDPROBE_STANDALONE: "ON",
});

/** Named by Node's `process.platform` and `process.arch`. */
export const PREBUILT = [
  variant("linux-x64", "g++", OWN_GCC, standalone("Linux", "x86_64")),
  variant(
    "win32-x64",
    "g++-mingw-w64-x86-64-posix",
    gcc("x86_64-w64-mingw32", "-posix"),
    standalone("Windows", "x86_64"),
  ),
  variant(
    "linux-arm64",
    "g++-aarch64-linux-gnu",
    gcc("aarch64-linux-gnu"),
    standalone("Linux", "aarch64"),
  ),
];

export const SANITIZED = {
  address: variant("address", "g++", OWN_GCC, { RESIDPROBE_SANITIZE: "address,undefined" }),
  thread: variant("thread", "g++", OWN_GCC, { RESIDPROBE_SANITIZE: "thread" }),
};

export const CLANG = variant("clang", "clang-22", ["clang-22", "clang++-22"], {});

export const canBuild = ({ compiler }) =>
  process.platform === "linux" && process.arch === "x64" && isInstalled(compiler);
