import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

export default defineConfig(js.configs.recommended, ts.configs.recommended, {
  files: ["src/**", "steps/**"],
  extends: [ts.configs.strictTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
}, {
  files: ["steps/**"], // pasted by users, so kept short
  rules: { "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }] },
});
