// Finds the binary that npm installed with this package. The launcher imports this too, and Node
// strips no types under node_modules, so it is JavaScript that tsc checks.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const platform = `${process.platform}-${process.arch}`;
const binaryPackage = `piscope-${platform}`;

/** @returns {string | undefined} The binary's path. A clone of the repository has none. */
export function packagedBinary() {
  try {
    return createRequire(import.meta.url).resolve(`${binaryPackage}/bin/piscope${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return undefined;
  }
}

/** @returns {string | undefined} Why npm installed no binary, and what to do; nothing in a clone. */
export function whyNotPackaged() {
  /** @type {unknown} */
  const manifest = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
  const { optionalDependencies } = /** @type {{optionalDependencies?: Record<string, string>}} */ (manifest);
  if (!optionalDependencies) return undefined;
  if (binaryPackage in optionalDependencies) {
    return `the package ${binaryPackage}, which holds the binary, is not installed; install piscope again on this machine, with optional dependencies (npm's --include=optional)`;
  }
  const others = Object.keys(optionalDependencies).map((name) => name.replace("piscope-", ""));
  return `this package has no binary for ${platform}, only for ${others.join(", ")}; build piscope from source with Go`;
}
