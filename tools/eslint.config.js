// Paths are relative to the repository's root, where `npm run lint` starts ESLint.

import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["tools/**", "tests/**", "benches/**", "examples/**"], languageOptions: { globals: globals.node } },
  {
    files: ["benches/*/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-redeclare": ["error", { builtinGlobals: false }] },
  },
  { files: ["src/trace/page/**", "tests/page/**", "benches/trace-page.mjs"], languageOptions: { globals: globals.browser } },
];
