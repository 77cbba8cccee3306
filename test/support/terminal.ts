import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { PAWL } from "./world.mjs";

/** Runs `pawl` in a real terminal, which stays open afterwards to show the exit code. */
export function openTerminal(world, words: string[]) {
  const socket = join(world.root, `tmux-${Math.random().toString(36).slice(2, 8)}`);
  const tmux = (...args) => execFileSync("tmux", ["-u", "-S", socket, ...args], { env: world.env, encoding: "utf8" });
  const script = '"$@"; echo "exit code $?"; exec sleep 600';
  tmux(
    "new-session",
    "-d",
    "-x",
    "140",
    "-y",
    "50",
    "-c",
    world.workspace,
    "sh",
    "-c",
    script,
    "sh",
    process.execPath,
    PAWL,
    ...words,
  );
  onTestFinished(() => {
    tmux("kill-server");
  });
  const screen = () => tmux("capture-pane", "-p", "-J", "-S", "-");
  const shows = (text: string) => expect.poll(screen, { timeout: 40_000, interval: 100 }).toContain(text);
  const prompt = () => screen().split("◆").slice(1).at(-1) ?? "";
  return {
    screen,
    shows,
    press: (key: string) => tmux("send-keys", key),
    /** Waits for an open prompt that holds this text, and replies to it. */
    async reply(to: string, text: string) {
      await expect.poll(prompt, { timeout: 40_000, interval: 100 }).toContain(to);
      if (text) tmux("send-keys", "-l", text);
      tmux("send-keys", "Enter");
    },
  };
}
