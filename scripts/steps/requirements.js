// Names the tools that are missing, each with its remedy on this system.
import { join } from "node:path";
import { answerOf, isInstalled, ROOT, readJson, SetupError } from "./commands.js";

const REMEDIES = {
  win32: {
    git: "winget install Git.Git",
    cmake: "winget install Kitware.CMake",
    compiler: 'Visual Studio 2022 Build Tools, with "Desktop development with C++"',
  },
  darwin: {
    git: "xcode-select --install",
    cmake: "brew install cmake",
    compiler: "xcode-select --install",
    make: "xcode-select --install",
  },
  linux: {
    git: "sudo apt install git",
    cmake: "https://cmake.org/download",
    compiler: "sudo apt install g++",
    make: "sudo apt install make",
  },
};

function isAtLeast(versionText, major, minor) {
  const [foundMajor, foundMinor] = (versionText?.match(/\d+/g) ?? []).map(Number);
  return foundMajor > major || (foundMajor === major && foundMinor >= minor);
}

function hasVisualStudio() {
  const programs = process.env["ProgramFiles(x86)"] ?? "";
  const vswhere = join(programs, "Microsoft Visual Studio/Installer/vswhere.exe");
  const filter = ["-products", "*", "-version", "17.13", "-property", "installationPath"];
  const tools = ["-requires", "Microsoft.VisualStudio.Component.VC.Tools.x86.x64"];
  return Boolean(answerOf([vswhere, ...filter, ...tools])?.trim());
}

function hasCompiler() {
  if (process.platform === "win32") return hasVisualStudio();
  // CXX may hold a launcher and flags, as in "ccache g++". CMake judges that one itself.
  if (process.env.CXX) return true;
  const check = ["-std=c++23", "-fsyntax-only", "-x", "c++", "-"];
  return ["c++", "g++", "clang++"].some((name) => answerOf([name, ...check]) !== undefined);
}

/** Holds Node to `engines`. No library is installed yet to read it. */
export function requireNode(version = process.version) {
  const { engines } = readJson(join(ROOT, "package.json"));
  const major = Number(engines.node.match(/\d+/)[0]);
  if (isAtLeast(version, major, 0)) return;
  throw new SetupError(
    `residprobe needs Node ${major} or later, and this is ${version}. Get it from https://nodejs.org.`,
  );
}

export function requireBuildTools() {
  const remedies = REMEDIES[process.platform] ?? REMEDIES.linux;
  const hasMake = process.platform === "win32" || isInstalled("ninja") || isInstalled("make");
  const missing = [
    !isInstalled("git") && `git: ${remedies.git}`,
    !isAtLeast(answerOf(["cmake", "--version"]), 4, 4) && `CMake 4.4 or later: ${remedies.cmake}`,
    !hasCompiler() && `a C++23 compiler: ${remedies.compiler}`,
    !hasMake && `make or Ninja: ${remedies.make}`,
  ].filter(Boolean);
  if (missing.length === 0) return;
  throw new SetupError(
    [
      "Building residprobe from source needs these, which were not found:",
      ...missing.map((line) => `  ${line}`),
      "Install them and try again in a new terminal. docs/install.md says how to do without.",
    ].join("\n"),
  );
}
