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
    contract("opencode");

    test("a bugfix, with the engine found by itself", async () => {
      const { world } = await sceneFor("opencode", "native", honestWork, CART);
      await expectCompletion(world, await world.json("run", TASK), 6);
    });
  },
);
