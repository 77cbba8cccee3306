import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The kernel settings that keep a user from making the namespaces that bubblewrap needs. */
const RESTRICTIONS = [
  {
    setting: "kernel.apparmor_restrict_unprivileged_userns",
    restricts: "1",
    lifts: "0",
    cause: "AppArmor restricts user namespaces, as on Ubuntu 23.10 and later.",
    better: "Give bwrap a profile that allows them (docs/sandbox.md has one), or run",
  },
  {
    setting: "kernel.unprivileged_userns_clone",
    restricts: "0",
    lifts: "1",
    cause: "Only root may make user namespaces.",
  },
  { setting: "user.max_user_namespaces", restricts: "0", lifts: "15000", cause: "User namespaces are turned off." },
];

/** The cure for a bubblewrap that does not start. */
export function namespaceCure(settings = "/proc/sys"): string {
  const found = RESTRICTIONS.find(({ setting, restricts }) => {
    const file = join(settings, ...setting.split("."));
    return existsSync(file) && readFileSync(file, "utf8").trim() === restricts;
  });
  if (!found) return "Bubblewrap needs user namespaces. A container must be started with leave to create them.";
  return `${found.cause} ${found.better ?? "Run"} \`sudo sysctl ${found.setting}=${found.lifts}\`.`;
}
