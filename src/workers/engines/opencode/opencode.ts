import { withoutLogin } from "../brokered.ts";
import type { Engine } from "../engine.ts";

export const OPENCODE: Engine = {
  name: "opencode",
  title: "OpenCode",
  install: "Install OpenCode with `npm install -g opencode-ai`, then log in with `opencode auth login`.",
  logIn: "Log in with `opencode auth login`.",
  command: ["opencode", "acp"],
  tokensCover: "last-request",
  readsProjectAt: "prompt",
  apis: ["openai", "anthropic", "gemini"],
  access: async (model) => (await import("./access.ts")).openCodeAccess(model),
  brokered: (link, model) =>
    withoutLogin(async (home, checkout) =>
      (await import("./brokered.ts")).furnishBrokered(link, model, home, checkout),
    ),
};
