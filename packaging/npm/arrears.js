#!/usr/bin/env node
// Runs the binary for this machine, which the package carries.
import { spawn } from "node:child_process";
import { constants } from "node:os";
import { fileURLToPath } from "node:url";

const machine = `${process.platform}-${process.arch}`;
const name = process.platform === "win32" ? "arrears.exe" : "arrears";
const binary = fileURLToPath(new URL(`native/${machine}/${name}`, import.meta.url));

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => {
  console.error(`error: This package has no arrears that runs on ${machine}: ${error.message}.`);
  console.error("       Build one from source with `cargo install`.");
  process.exit(2);
});
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
