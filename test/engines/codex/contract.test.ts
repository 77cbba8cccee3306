import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inNetns } from "../../support/netns.ts";
import { installEngine, LOGIN_SECRET } from "../../support/real-engines.ts";
import { rigFor } from "../conduct.ts";
import { contract } from "../contract.ts";

inNetns(
  import.meta.filename,
  () => installEngine("codex"),
  () => {
    contract("codex");

    test("tokens that it refreshes in the sandbox reach the user's own login", async () => {
      const { model, user, open } = await rigFor("codex", () => []);
      const tokens = () => JSON.parse(readFileSync(join(user.HOME, ".codex/auth.json"), "utf8")).tokens;
      const before = tokens();
      model.refreshed = { access_token: "new-access-1", refresh_token: "new-refresh-1" };
      model.refusal = () => (model.received.at(-1).key === LOGIN_SECRET ? { status: 401, error: {} } : undefined);
      expect(await (await open()).work()).toMatchObject({ ended: "finished", lastWords: "Done." });
      expect(tokens()).toEqual({ ...before, ...model.refreshed });
    });
  },
);
