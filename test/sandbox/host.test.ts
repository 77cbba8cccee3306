import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { namespaceCure } from "../../src/sandbox/namespaces.ts";
import { openSandbox, sandboxProblem } from "../../src/sandbox/open.ts";
import { plant, read, scene } from "./scene.ts";

test("programs installed in HOME run, and the logins beside them stay hidden", async () => {
  const { home, open } = scene();
  plant(home, {
    ".cargo/bin/crate": "#!/bin/sh\necho crate",
    ".cargo/credentials.toml": "secret",
    ".local/share/tool/1/bin/tool": '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/name"',
    ".local/share/tool/1/lib/name": "tool\n",
    ".local/share/tool/auth.json": "secret",
    ".fnm/v1/bin/shimmed": "#!/bin/sh\necho shimmed",
  });
  mkdirSync(join(home, ".local/bin"));
  symlinkSync("../share/tool/1/bin/tool", join(home, ".local/bin/tool"));
  symlinkSync(".fnm/v1", join(home, "current"));
  vi.stubEnv("PATH", `${home}:${home}/.cargo/bin:${home}/.local/bin:${home}/current/bin:${process.env.PATH}`);
  const { run } = await open();

  expect((await run("crate; tool; shimmed")).out).toBe("crate\ntool\nshimmed");
  expect(
    (await run(read([join(home, ".cargo/credentials.toml"), join(home, ".local/share/tool/auth.json")]))).out,
  ).toBe("");
});

test("a missing or refused sandbox is named with its cure", async () => {
  const { root } = scene();
  expect(await sandboxProblem()).toBeNull();
  plant(root, { which: '#!/bin/sh\necho "$1"' });
  vi.stubEnv("PATH", root);
  await expect(openSandbox({ isolation: "sandbox", hidden: [] })).rejects.toMatchObject({
    message: "The sandbox needs bwrap and socat.",
    fix: expect.stringMatching(/apt install bubblewrap socat.*--isolation trusted-host --allow-host-execution/),
  });

  plant(root, {
    bwrap: "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1",
    socat: "#!/bin/sh",
  });
  vi.resetModules();
  const problem = await (await import("../../src/sandbox/open.ts")).sandboxProblem();
  expect(problem?.message).toContain("setting up uid map");
  expect(problem?.fix).toContain("user namespaces");
});

test.each([
  ["1", /Ubuntu.*`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`/],
  ["0", /^Bubblewrap needs user namespaces/],
])("with AppArmor's restriction at %s, the cure fits", (value, cure) => {
  const { root } = scene();
  plant(root, { "kernel/apparmor_restrict_unprivileged_userns": `${value}\n`, "user/max_user_namespaces": "9\n" });
  expect(namespaceCure(root)).toMatch(cure);
});
