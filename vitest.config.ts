import { defaultExclude, defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

// These install over a gigabyte of engines, so only `npm run test:engines` runs them.
const onDemand = process.env.PAWL_TEST_ENGINES ? [] : ["test/engines/*/*.test.ts"];

/** Vitest starts with the largest files, and these are short to read but long to run. */
const SLOW = /\/test\/(?:package|engines\/opencode|runs\/[\w-]+)\.test\.ts$/;

class SlowFirst extends BaseSequencer {
  async sort(files) {
    const slowness = ({ moduleId }) => Number(SLOW.test(moduleId));
    return (await super.sort(files)).toSorted((one, other) => slowness(other) - slowness(one));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: [...defaultExclude, ...onDemand],
    sequence: { sequencer: SlowFirst },
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 3,
  },
});
