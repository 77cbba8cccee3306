import type { Effect } from "./action.ts";
import type { Layer, Scope } from "./layer.ts";
import { UNREADABLE } from "./shapes/command-pattern.ts";
import { SHELLS } from "./shell/programs.ts";

interface Row {
  name: string;
  scope: Scope;
  effect: Effect;
  patterns: string[];
  unless?: string;
}

const DISKS = "/dev/{sd,hd,vd,xvd,nvme,mmcblk,disk,rdisk,mapper/}*";
const PAWL = "{pawl,pawl-aidlc}";

function rows(userPolicy: string): Row[] {
  const deny = (name: string, ...patterns: string[]): Row => ({ name, scope: "commands", effect: "deny", patterns });
  const ask = (name: string, ...patterns: string[]): Row => ({ ...deny(name, ...patterns), effect: "ask" });
  const writing = (row: Row): Row => ({ ...row, scope: "filesystem.write" });
  const publish = ask(
    "publish",
    "{npm,pnpm,yarn,bun,cargo,poetry,uv} {publish,unpublish}",
    "{gem,docker,podman} push",
    "{twine upload,yarn npm publish,dotnet nuget push,mvn deploy}",
  );
  return [
    deny("force-push", "git push {--force,-f,--mirror,+*}"),
    ask("force-push", "git push --force-with-lease"),
    { ...publish, unless: "* --dry-run" },
    deny("wipe", "rm {-r,-R,--recursive} {/,~,/home,/Users,/etc,/usr,/var}"),
    deny("disks", "{mkfs*,wipefs,fdisk,sfdisk,parted,diskutil erase*}", `dd of=${DISKS}`),
    writing(deny("disks", DISKS)),
    ask("sudo", "{sudo,doas,su}"),
    deny("download-into-shell", `{curl,wget} | {${SHELLS}}`),
    ask("unreadable-command", UNREADABLE),
    deny("self-approval", `${PAWL} decide`, `${PAWL} --approve`),
    writing(deny("policy-files", "**/.pawl/policy.{yaml,yml}", `${userPolicy}.{yaml,yml}`)),
    writing(deny("git-hooks", "**/.git/{hooks,config}")),
    { ...ask("git-hooks", "git config core.hooks{P,p}ath"), unless: "git config {--get,get}" },
  ];
}

export const BUILT_IN_NAMES = [...new Set(rows("").map(({ name }) => name))];

export function builtInLayer(pawlHome: string): Layer {
  const userPolicy = `${pawlHome.replace(/[[\]{}]/g, "\\$&")}/policy`;
  const lists = rows(userPolicy).map(({ name, scope, effect, patterns, unless }) => ({
    scope,
    effect,
    rules: patterns.map((pattern) => ({ pattern, name, ...(unless && { unless }) })),
  }));
  return { origin: "built-in", file: "built-in", lists, disabled: [] };
}
