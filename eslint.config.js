import css from "@eslint/css";
import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

export default defineConfig(
  globalIgnores(["target"]),
  { files: ["**/*.js"], extends: [js.configs.recommended] },
  { files: ["packaging/**/*.js"], languageOptions: { globals: globals.nodeBuiltin } },
  { files: ["packaging/vscode/*.js"], languageOptions: { sourceType: "commonjs" } },
  { files: ["crates/**/*.js"], languageOptions: { globals: globals.browser } },
  // A test also hands functions to the browser.
  { files: ["interop/*.js"], languageOptions: { globals: { ...globals.nodeBuiltin, ...globals.browser } } },
  {
    files: ["**/*.css"],
    language: "css/css",
    extends: [css.configs.recommended],
    rules: { "css/use-baseline": ["error", { available: "newly" }] },
  },
);
