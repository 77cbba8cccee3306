import { accessWith, NO_GRANT } from "../access.ts";
import type { Engine } from "../engine.ts";
import { openCodeAccess } from "./access.ts";
import { setUpBrokered } from "./brokered.ts";

export const OPENCODE: Engine = {
  name: "opencode",
  title: "OpenCode",
  install: "Install OpenCode with `npm install -g opencode-ai`, then log in with `opencode auth login`.",
  logIn: "Log in with `opencode auth login`.",
  command: ["opencode", "acp"],
  tokensCover: "last-request",
  statesCost: true,
  unasked: ["filesystem.read"],
  readsProjectAt: "prompt",
  apis: ["openai", "anthropic", "gemini"],
  access: openCodeAccess,
  brokered: (link, model) => accessWith(NO_GRANT, (home, checkout) => setUpBrokered(link, model, home, checkout)),
};
