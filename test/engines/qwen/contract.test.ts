import { inNetns } from "../../support/netns.ts";
import { installEngine } from "../../support/real-engines.ts";
import { contract } from "../contract.ts";

inNetns(
  import.meta.filename,
  () => installEngine("qwen"),
  // It reports every 429 in words of its own.
  () => contract("qwen", { spentStatus: 402 }),
);
