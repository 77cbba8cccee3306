import { defaultExclude, defineConfig } from "vitest/config";

// These install over a gigabyte of engines, so only `npm run test:engines` runs them.
const onDemand = process.env.PAWL_TEST_ENGINES ? [] : ["test/engines/*/*.test.ts"];

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: [...defaultExclude, ...onDemand],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 3,
  },
});
