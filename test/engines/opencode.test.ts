import { test } from "vitest";
import { inNetns } from "../support/netns.ts";
import { installEngine } from "../support/real-engines.ts";
import { CART } from "../support/world.mjs";
import { TASK } from "../support/worlds.ts";
import { contract, expectCompletion, honestWork, sceneFor } from "./contract.ts";

inNetns(
  import.meta.filename,
  () => installEngine("opencode"),
  () => {
    // It retries every 429 for five seconds, and this file has to be quick.
    contract("opencode", { spentStatus: 402, busyFor: 1 });

    test("a bugfix, with the engine found by itself", async () => {
      const { world } = await sceneFor("opencode", "native", honestWork, CART);
      await expectCompletion(world, await world.json("run", TASK), 6);
    });
  },
);
