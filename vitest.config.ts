import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{src,test,examples,bench,web}/**/*.test.ts"],
    // Many tests start the command or a server, which is slow on a small, busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
