// `arrears lsp` in Neovim, set up as the manual says.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { DEAD, Project, ROOT, SHOP } from "./support.js";

const SETUP = readFileSync(join(ROOT, "docs/editors.md"), "utf8").split("```lua\n")[1].split("```")[0];
const MAIN = 'import { total } from "./cart.js";\nimport { halve } from "./cart.js"; halve(4);\nconsole.log(total([1, 2]));\n';

/** @param {string} condition @returns {string} */
const until = (condition) => `lua vim.wait(60000, function() return ${condition} end)`;

test("Neovim fades a function whose last call is deleted and not saved, and a quick fix removes it", () => {
  const project = new Project({ ...SHOP, "src/main.js": MAIN, "src/cart.js": SHOP["src/cart.js"] + DEAD }).commit("Start");
  const steps = [
    `lua ${SETUP}`,
    "edit src/main.js | 2delete | hide edit src/cart.js",
    until("#vim.diagnostic.get(0) > 0"),
    "lua io.write(vim.json.encode(vim.diagnostic.get(0)))",
    "call cursor(4, 1) | lua vim.lsp.buf.code_action({ apply = true, filter = function(it) return it.title:find('^Delete') end })",
    until("vim.bo.modified"),
    "write | quitall!",
  ];
  const home = new Project().root;
  const env = Object.fromEntries(["CACHE", "DATA", "STATE"].map((it) => [`XDG_${it}_HOME`, home]));
  /** @type {{ lnum: number, message: string, _tags: object }[]} */
  const marks = JSON.parse(project.run(["nvim", "--clean", "--headless", "-n", ...steps.flatMap((it) => ["-c", it])], { env }));

  assert.deepEqual(
    marks.map((it) => [it.lnum, it.message, it._tags]),
    [[3, "The function `halve` is never used.", { unnecessary: true }]],
  );
  assert.equal(readFileSync(project.path("src/cart.js"), "utf8"), SHOP["src/cart.js"]);
});
