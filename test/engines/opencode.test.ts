// As much of the contract as `npm test` has time for.
import { inNetns } from "../support/netns.ts";
import { installEngine } from "../support/real-engines.ts";
import { conduct } from "./conduct.ts";
import { BUGFIX, cancel, spentBudget, wholeRun } from "./contract.ts";

inNetns(
  import.meta.filename,
  () => installEngine("opencode"),
  () => {
    conduct("opencode");
    wholeRun("opencode", "broker", { busyFor: 1 });
    // OpenCode retries a 429 for five seconds, whatever it says.
    wholeRun("opencode", "native", { task: BUGFIX, spentStatus: 402, busyFor: 1 });
    spentBudget("opencode", "broker");
    cancel("opencode", "native");
  },
);
