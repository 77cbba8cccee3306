import type { Engine } from "../engine.ts";

export const OPENCODE: Engine = {
  name: "opencode",
  title: "OpenCode",
  install: "Install OpenCode with `npm install -g opencode-ai`, then log in with `opencode auth login`.",
  logIn: "Log in with `opencode auth login`.",
  command: ["opencode", "acp"],
  tokensCover: "last-request",
  readsProjectAt: "prompt",
  access: async (model) => (await import("./access.ts")).openCodeAccess(model),
};
