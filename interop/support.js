// Scratch projects, and the binary running in them.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";

export const ROOT = join(import.meta.dirname, "..");
export const BINARY = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/arrears");

const scratch = mkdtempSync(join(tmpdir(), "arrears-interop-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/** No test may reach the developer's own judge, cache or checkout. */
const inherited = Object.entries(process.env).filter(([name]) => !/^(ARREARS_|OPENAI_|ANTHROPIC_|GIT_)/.test(name));

/** @type {Record<string, string>} */
export const ENVIRONMENT = {
  ...Object.fromEntries(inherited),
  ...Object.fromEntries(["AUTHOR", "COMMITTER"].flatMap((it) => [[`GIT_${it}_NAME`, "test"], [`GIT_${it}_EMAIL`, "test@example.com"]])),
  GIT_CONFIG_GLOBAL: join(scratch, "gitconfig"),
  ARREARS_CACHE_DIR: join(scratch, "cache"),
  ARREARS_CONFIG_DIR: join(scratch, "config"),
  PRE_COMMIT_HOME: join(scratch, "pre-commit"),
  PATH: dirname(BINARY) + delimiter + process.env.PATH,
};

/** An application with no debt. */
export const SHOP = {
  "package.json": '{ "name": "shop", "private": true, "scripts": { "start": "node src/main.js" } }\n',
  "src/main.js": 'import { total } from "./cart.js";\nconsole.log(total([1, 2]));\n',
  "src/cart.js": "export function total(prices) {\n  return prices.reduce((sum, price) => sum + price, 0);\n}\n",
};
export const DEAD = "export function halve(price) {\n  return price / 2;\n}\n";

export class Project {
  /** @param {Record<string, string>} files */
  constructor(files = {}) {
    this.root = mkdtempSync(join(scratch, "project-"));
    this.write(files);
  }

  /** @param {string} path @returns {string} */
  path(path) {
    return join(this.root, path);
  }

  /** @param {Record<string, string>} files @returns {this} */
  write(files) {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(this.path(path)), { recursive: true });
      writeFileSync(this.path(path), text);
    }
    return this;
  }

  /**
   * Runs a program, which must exit with `status`, and returns its stdout.
   * @param {string[]} words
   * @param {{ status?: number, env?: Record<string, string> }} options
   * @returns {string}
   */
  run([program, ...words], { status = 0, env = {} } = {}) {
    const ran = spawnSync(program, words, { cwd: this.root, env: { ...ENVIRONMENT, ...env }, encoding: "utf8", maxBuffer: 1 << 28 });
    assert.equal(ran.status, status, `${program} ${words.join(" ")}\n${ran.error ?? ""}${ran.stdout}${ran.stderr}`);
    return ran.stdout;
  }

  /** @param {string} subject @returns {this} */
  commit(subject) {
    this.run(["git", "init", "--quiet", "--initial-branch=main"]);
    this.run(["git", "add", "--all"]);
    this.run(["git", "commit", "--quiet", "--message", subject]);
    return this;
  }
}
