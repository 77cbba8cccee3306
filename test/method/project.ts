import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { writeFiles } from "../support/world.mjs";

export function projectWith(files: Record<string, string>): string {
  const folder = mkdtempSync(join(tmpdir(), "pawl-method-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFiles(folder, files);
  return folder;
}

/** What the user is told. */
export function refusalOf(act: () => unknown): string {
  try {
    act();
  } catch (error) {
    return `${error.code} ${error.message} ${error.fix}`;
  }
  return "accepted";
}

export const onWindows = (text: string): string => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
