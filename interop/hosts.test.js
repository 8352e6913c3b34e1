// What code hosts and package managers are given: SARIF, the action, the hook, the npm tarball and completions.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Ajv } from "ajv";
import { BINARY, DEAD, Project, ROOT, SHOP } from "./support.js";

test("SARIF fits the 2.1.0 schema", () => {
  const schema = createRequire(import.meta.url)("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
  // The schema has a pattern that is not valid in Unicode mode, and formats that are not built in.
  const validate = new Ajv({ strict: false, unicodeRegExp: false, validateFormats: false, validateSchema: false }).compile({ ...schema, id: undefined });
  const chain = { "lib/old [é].js": 'import { halve } from "./coupon.js";\nexport const A = halve(1);\n', "lib/coupon.js": DEAD };
  const sarif = JSON.parse(new Project({ ...SHOP, ...chain }).run(["arrears", "--format=sarif"]));
  assert.deepEqual([sarif.runs[0].results.length, validate(sarif), validate.errors], [2, true, null]);
  sarif.runs[0].results[0].level = "grave";
  assert.equal(validate(sarif), false);
});

test("the action fails a shallow checkout only for what its change introduced", () => {
  const origin = new Project({ ...SHOP, "lib/old.js": "export const RATE = 3;\n" }).commit("Open the shop");
  origin.run(["git", "switch", "--quiet", "--create", "work"]);
  origin.write({ "src/coupon.js": DEAD }).commit("Add coupons");
  origin.run(["git", "switch", "--quiet", "main"]);
  const tip = origin.write({ "README.md": "A shop\n" }).commit("Move on").run(["git", "rev-parse", "HEAD"]).trim();

  for (const [BASE, CHECK, status] of /** @type {const} */ ([[tip, "true", 1], ["origin/main", "false", 0]])) {
    const [checkout, runner] = [new Project(), new Project()];
    checkout.run(["git", "clone", "--quiet", "--depth=1", "--branch=work", pathToFileURL(origin.root).href, "."]);
    const env = { BASE, CHECK, ARGUMENTS: "--lens\nunused-code", SARIF: runner.path("a.sarif"), GITHUB_STEP_SUMMARY: runner.path("summary") };
    assert.match(checkout.run(["bash", join(ROOT, "packaging/action/gate.sh")], { env, status }), /^::warning file=src\/coupon\.js,.*\n$/);
    assert.match(readFileSync(env.GITHUB_STEP_SUMMARY, "utf8"), /^### 1\. .*coupon/m);
    assert.equal(JSON.parse(readFileSync(env.SARIF, "utf8")).runs[0].results.length, 1);
  }
});

test("the action blames a pull request for nothing that its base branch gained after the event's base", () => {
  const origin = new Project(SHOP).commit("Open the shop");
  /** @param {string[]} words @returns {string} */
  const git = (...words) => origin.run(["git", ...words]).trim();
  const PULL_BASE = git("rev-parse", "HEAD");
  origin.write({ "lib/old.js": "export const RATE = 3;\n" }).commit("Someone else leaves dead code");
  for (const [branch, start, file, status] of /** @type {const} */ ([
    ["innocent", PULL_BASE, "README.md", 0],
    ["rebased", "main", "README.md", 0],
    ["guilty", PULL_BASE, "src/coupon.js", 1],
  ])) {
    git("switch", "--quiet", "--create", branch, start);
    origin.write({ [file]: DEAD }).commit("Work");
    git("switch", "--quiet", "--create", `${branch}-merge`, "main");
    git("merge", "--quiet", "--no-ff", "--no-edit", branch);
    for (const ref of [`${branch}-merge`, branch]) {
      const [checkout, runner] = [new Project(), new Project()];
      checkout.run(["git", "clone", "--quiet", "--depth=1", `--branch=${ref}`, pathToFileURL(origin.root).href, "."]);
      const pull = { PULL_BASE, PULL_BRANCH: "main", PULL_HEAD: git("rev-parse", branch) };
      const env = { ...pull, BASE: PULL_BASE, CHECK: "true", ARGUMENTS: "", SARIF: "", GITHUB_STEP_SUMMARY: runner.path("summary") };
      const printed = checkout.run(["bash", join(ROOT, "packaging/action/gate.sh")], { env, status });
      assert.deepEqual(printed.match(/(?<=file=)[^,]+/g) ?? [], status ? [file] : [], ref);
    }
  }
});

test("the hook stops a commit for new dead code, and not for a scratch file", () => {
  const hooks = new Project({ ".pre-commit-hooks.yaml": readFileSync(join(ROOT, ".pre-commit-hooks.yaml"), "utf8") }).commit("Offer the hooks");
  const repos = [{ repo: hooks.root, rev: hooks.run(["git", "rev-parse", "HEAD"]).trim(), hooks: [{ id: "arrears-installed" }] }];
  const project = new Project({ ...SHOP, ".pre-commit-config.yaml": JSON.stringify({ repos }) });
  project.run(["git", "init", "--quiet"]);
  project.run(["pre-commit", "install"]);
  project.commit("Open the shop").write({ "src/coupon.js": DEAD });
  project.run(["git", "commit", "--allow-empty", "--message=Leave the scratch file out"]);
  project.run(["git", "add", "--all"]);
  assert.match(project.run(["sh", "-c", "git commit --message=Add 2>&1"], { status: 1 }), /src\/coupon\.js/);
});

test("the npm tarball carries a binary, and passes on its exit code", () => {
  const [home, project] = [new Project({ "package.json": "{}" }), new Project({ ...SHOP, "src/coupon.js": DEAD })];
  const tarball = home.run(["node", join(ROOT, "packaging/npm/pack.js"), ".", BINARY]).trim();
  home.run(["npm", "install", "--offline", "--no-audit", `./${tarball}`]);
  assert.match(project.run([home.path("node_modules/.bin/arrears"), "--check"], { status: 1 }), /src\/coupon\.js/);
});

test("bash completes a value", () => {
  const script = 'source <(arrears completions bash); COMP_WORDS=(arrears collect --lens red); COMP_CWORD=3; _arrears arrears red --lens; echo "${COMPREPLY[@]}"';
  assert.equal(new Project().run(["bash", "-c", script]), "redundancy\n");
});
