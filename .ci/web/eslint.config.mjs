import js from "@eslint/js";

const html = "Text from a link or a file must stay text; use make, append or textContent.";

export default [
  js.configs.recommended,
  {
    rules: {
      // tsc knows the browser's own names, and reports any other.
      "no-undef": "off",
      eqeqeq: "error",
      "no-eval": "error",
      "no-new-func": "error",
      "prefer-const": "error",
      "no-restricted-syntax": [
        "error",
        { selector: "Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML|srcdoc|setHTMLUnsafe|createContextualFragment)$/]", message: html },
      ],
    },
  },
  { files: ["**/worker*.js", "**/offline.js"], languageOptions: { sourceType: "script" } },
];
