import { basename, dirname } from "node:path/posix";
import { badInput } from "../base/pawl-error.ts";
import { packageRoots } from "../checks/toolchains.ts";
import type { Method, Profile } from "./method.ts";

const WHEN_IN_DOUBT = "poc";

const SOURCE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|astro|html|py|ipynb|java|kts?|scala|clj|go|rs|rb|cs|fs|c|cc|cpp|h|m|swift|php|exs?|erl|hs|ml|lua|pl|r|jl|dart|zig|sh|sql|tf)$/i;
/** Agents' and editors' folders all start with a dot, and hold scripts that are not the project's. */
const NOT_THE_PROJECT = /(?:^|\/)(?:\.[^/]+|node_modules|aidlc-docs)\//;

const MANIFEST =
  /^(?:package\.json|deno\.jsonc?|pyproject\.toml|setup\.py|pipfile|go\.mod|cargo\.toml|pom\.xml|build\.(?:gradle(?:\.kts)?|sbt|zig)|gemfile|composer\.json|mix\.exs|package\.swift|pubspec\.yaml|.+\.(?:[cf]sproj|cabal))$/i;

/** Source anywhere counts. A README, a licence, a CI file or a bare manifest does not. */
export function hasExistingCode(files: string[]): boolean {
  return files.some((path) => SOURCE.test(path) && !NOT_THE_PROJECT.test(path));
}

/** Each folder with a manifest, "." for the root: nested projects and the packages of a monorepo alike. */
export function projectRoots(files: string[]): string[] {
  const folders = new Set(files.filter((path) => MANIFEST.test(basename(path))).map(dirname));
  // The prover knows which folders hold samples, fixtures and dependencies, whatever their language.
  return [...folders].filter((folder) => packageRoots([`${folder}/package.json`]).length > 0).sort();
}

export function profileNamed(method: Method, name: string): Profile {
  const profile = Object.values(method.profiles).find((one) => one.name === name.trim().toLowerCase());
  if (profile) return profile;
  const fix = `Use one of: ${Object.keys(method.profiles).join(", ")}.`;
  throw badInput("unknown-profile", `There is no profile called "${name}".`, fix);
}

/** The profile whose keyword comes first in the task, unless outranked. Those meant for existing code need some. */
export function suggestProfile(method: Method, task: string, existingCode: boolean): { profile: Profile; why: string } {
  const text = task.normalize("NFKC").toLowerCase().replaceAll("’", "'");
  const hits = Object.values(method.profiles)
    .filter((profile) => existingCode || !profile.existingCode)
    .flatMap((profile) => profile.keywords.map((keyword) => ({ profile, keyword, at: wordIndex(text, keyword) })))
    .filter(({ at }) => at >= 0)
    .sort((a, b) => a.at - b.at || b.keyword.length - a.keyword.length);
  const first = hits.find(({ profile }) => !hits.some((other) => other.profile.outranks.includes(profile.name)));
  if (first) return { profile: first.profile, why: `the task says "${first.keyword}"` };
  return { profile: profileNamed(method, WHEN_IN_DOUBT), why: "the lightest" };
}

/** Only Latin letters and digits continue a word, since other scripts may not put spaces between words. */
function wordIndex(text: string, word: string): number {
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    if (!/[a-z0-9]/.test(text.charAt(at - 1) + text.charAt(at + word.length))) return at;
  }
  return -1;
}
