import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf } from "../../base/pawl-error.ts";
import { builtInLayer } from "../../policy/built-in.ts";
import { brokenLayer, type Layer, type Surface } from "../../policy/layer.ts";
import { parseLayer } from "../../policy/parse.ts";
import { readDocument } from "../plain-files.ts";
import { brokenPolicy, Policy } from "./policy.ts";

const FILE = "policy.yaml";
const PROJECT_DIR = ".pawl";
const SPELLINGS = /^policy\.ya?ml$/i;

/** A run keeps only the text, so a file with another name says so in a last comment, which moves no line. */
const NAME_NOTE = /\n# saved as (policy\.ya?ml)$/i;

export interface PolicySources {
  /** Pawl's home. */
  home: string;
  projectText: string | undefined;
  surface: Surface;
  /** The project's own folder, so that absolute patterns which name its files hold in a checkout too. */
  workspace?: string;
}

export function loadPolicy({ home, projectText, surface, workspace }: PolicySources): Policy {
  const layers = [builtInLayer(home), ...userLayer(home)];
  if (projectText !== undefined) {
    const file = `${PROJECT_DIR}/${NAME_NOTE.exec(projectText)?.[1] ?? FILE}`;
    layers.push(parseLayer(projectText.replace(NAME_NOTE, ""), { origin: "project", file }));
  }
  return new Policy(layers, surface, workspace);
}

/** Throws where there is a file that cannot be read as text. */
export function projectPolicyText(workspace: string): string | undefined {
  try {
    const name = fileIn(join(workspace, PROJECT_DIR));
    const text = name && readDocument(workspace, `${PROJECT_DIR}/${name}`)?.toString();
    return text === undefined || name === FILE ? text : `${text}\n# saved as ${name}`;
  } catch (error) {
    throw brokenPolicy(messageOf(error));
  }
}

function userLayer(home: string): Layer[] {
  try {
    const name = fileIn(home);
    if (!name) return [];
    // A person's own file may be a link into their dotfiles. A cloned project's may not.
    const real = realpathSync(join(home, name));
    const text = readDocument(dirname(real), basename(real))?.toString() ?? "";
    return [parseLayer(text, { origin: "user", file: join(home, name) })];
  } catch (error) {
    return [brokenLayer({ origin: "user", file: home }, { message: messageOf(error) })];
  }
}

function fileIn(folder: string): string | undefined {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return undefined;
  const names = readdirSync(folder).filter((name) => SPELLINGS.test(name));
  if (names.length > 1) throw new Error(`${basename(folder)} holds both ${names.join(" and ")}. Keep one.`);
  return names[0];
}
