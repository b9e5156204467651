import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

export default defineConfig(js.configs.recommended, ts.configs.recommended, {
  files: ["bin/**", "src/**", "steps/**", "test/{harness,registry,npm.test}.ts"],
  extends: [ts.configs.strictTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  rules: { "no-undef": "off" }, // tsc checks names, in JavaScript too
}, {
  files: ["steps/**"], // pasted by users, so kept short
  rules: { "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }] },
});
