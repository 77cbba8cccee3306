// Preloaded into `pawl`: prints the process's peak resident memory as it exits.
import { readFileSync } from "node:fs";

process.on("exit", () => {
  // On Linux, maxRSS starts from the size of the parent process.
  const linux = process.platform === "linux" && /VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1];
  console.error(`peak-kb ${linux || process.resourceUsage().maxRSS}`);
});
