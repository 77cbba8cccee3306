import { homedir } from "node:os";
import { join, resolve } from "node:path";
import picomatch from "picomatch";
import { readOrNull } from "./disk.ts";
import { userGit } from "./git-settings.ts";
import type { Repository } from "./repository.ts";

/**
 * The ignore rules that reach a folder from outside it, weakest first, rewritten to hold from the folder itself.
 * A checkout has neither the user's configuration nor the folders above the workspace, yet must ignore the same files.
 */
export async function outerIgnoreRules(folder: string, repository: Repository | null): Promise<string> {
  const configured = await userGit(folder).lineOrNull(["config", "--path", "core.excludesFile"]);
  const fallback = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git/ignore");
  const top = repository?.top ?? folder;
  const steps = repository?.prefix.split("/").slice(0, -1) ?? [];
  const sources = [
    { file: resolve(top, configured ?? fallback), steps },
    ...(repository ? [{ file: join(repository.commonDir, "info/exclude"), steps }] : []),
    ...steps.map((_, depth) => ({
      file: join(top, ...steps.slice(0, depth), ".gitignore"),
      steps: steps.slice(depth),
    })),
  ];
  const rules = sources.flatMap(({ file, steps }) => rulesIn(file).flatMap((rule) => descend(rule, steps)));
  return rules.map((rule) => `${rule}\n`).join("");
}

function rulesIn(file: string): string[] {
  const lines = (readOrNull(file)?.toString() ?? "").replace(/^\uFEFF/, "").split(/\r?\n/);
  return lines.map((line) => line.replace(/(?<!\\) +$/, "")).filter((line) => line !== "" && !line.startsWith("#"));
}

/** What a rule means `steps` folders further down. */
function descend(rule: string, steps: string[]): string[] {
  const [, negation = "", pattern = "", slash = ""] = /^(!?)(.*?)(\/?)$/s.exec(rule) ?? [];
  if (!pattern.includes("/")) return [rule];
  const rests = remainders(pattern.replace(/^\//, "").split("/"), steps);
  return [...new Set(rests.map((rest) => `${negation}/${rest.join("/")}${slash}`))];
}

function remainders(segments: string[], steps: string[]): string[][] {
  const [segment, ...laterSegments] = segments;
  const [step, ...laterSteps] = steps;
  if (segment === undefined) return [];
  if (step === undefined) return [segments];
  if (segment === "**") return [...remainders(segments, laterSteps), ...remainders(laterSegments, steps)];
  return picomatch.isMatch(step, segment || "/", GIT_GLOBS) ? remainders(laterSegments, laterSteps) : [];
}

const GIT_GLOBS = { dot: true, nobrace: true, noextglob: true, nonegate: true, posix: true };
