import js from "@eslint/js";

export default [
    js.configs.recommended,
    {
        rules: {
            eqeqeq: "error",
            "no-eval": "error",
            "no-var": "error",
            "prefer-const": "error",
            // The type checker knows the globals, and what one script declares for the next.
            "no-undef": "off",
            // Names come from profiled programs, and must stay text.
            "no-restricted-properties": [
                "error",
                ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
                    property,
                })),
            ],
        },
    },
    { files: ["**/*.js"], languageOptions: { sourceType: "script" } },
];
