import { inNetns } from "../../support/netns.ts";
import { installEngine } from "../../support/real-engines.ts";
import { contract } from "../contract.ts";

inNetns(
  import.meta.filename,
  () => installEngine("opencode"),
  () => contract("opencode"),
);
