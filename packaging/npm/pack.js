// Writes the npm tarball:  node packaging/npm/pack.js FOLDER [PLATFORM-ARCH=]BINARY...
// A binary with no machine before it is for this one.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const root = join(import.meta.dirname, "../..");
const [destination, ...binaries] = process.argv.slice(2);
if (binaries.length === 0) {
  console.error("usage: node packaging/npm/pack.js FOLDER [PLATFORM-ARCH=]BINARY...");
  process.exit(2);
}

const stage = mkdtempSync(join(tmpdir(), "arrears-npm-"));
try {
  for (const argument of binaries) {
    const [path, machine = `${process.platform}-${process.arch}`] = argument.split("=").reverse();
    const place = join(stage, "native", machine, machine.startsWith("win32") ? "arrears.exe" : "arrears");
    cpSync(path, place);
    chmodSync(place, 0o755);
  }
  for (const path of ["README.md", "LICENSE-APACHE", "LICENSE-MIT", "skills"]) {
    cpSync(join(root, path), join(stage, path), { recursive: true });
  }
  cpSync(join(import.meta.dirname, "arrears.js"), join(stage, "arrears.js"));
  const manifest = {
    name: "arrears",
    version: readFileSync(join(root, "Cargo.toml"), "utf8").match(/^version = "(.+)"/m)?.[1],
    description: "Tells a team which technical debt is worth paying, with evidence",
    license: "MIT OR Apache-2.0",
    // npm publishes from a workflow only if the package names the workflow's repository.
    repository: process.env.GITHUB_REPOSITORY && `github:${process.env.GITHUB_REPOSITORY}`,
    type: "module",
    bin: { arrears: "arrears.js" },
    engines: { node: ">=18" },
  };
  writeFileSync(join(stage, "package.json"), JSON.stringify(manifest, null, 2));
  mkdirSync(destination, { recursive: true });
  execFileSync("npm", ["pack", "--silent", "--pack-destination", resolve(destination)], { cwd: stage, stdio: "inherit" });
} finally {
  rmSync(stage, { recursive: true });
}
