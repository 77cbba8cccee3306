import { textOf } from "../../base/text.ts";
import { COMMAND_KINDS } from "../../checks/toolchains/row.ts";
import { contains } from "../../checks/toolchains.ts";
import { CONFIG_FILE, readCommands } from "../project/operations.ts";
import { type Project, readPlainFile, Unverifiable } from "./project.ts";
import { type Root, readRoots } from "./roots.ts";
import { type ProjectCommand, type Step, startOf, withDeclared } from "./steps.ts";

/** A project's package roots and commands, once its config.yaml has had its say. */
export interface Survey {
  roots: Root[];
  commands: ProjectCommand[];
  /** Those of `commands` that config.yaml gave. */
  configured: ProjectCommand[];
}

export async function survey(project: Project, image?: string): Promise<Survey> {
  const overrides = overridesIn(project);
  const configured = Object.entries(overrides).flatMap(([directory, kinds]) =>
    COMMAND_KINDS.flatMap((kind) => (kinds[kind] ?? []).map((command) => ({ kind, directory, command }))),
  );
  const roots = (await readRoots(project, image))
    .map((root): Root => {
      const stands = ({ kind, directory }: ProjectCommand): boolean =>
        [root.directory, directory].every((path) => overrides[path]?.[kind] === undefined);
      const ownSetup = overrides[root.directory]?.setup !== undefined;
      return { ...root, commands: root.commands.filter(stands), ...(ownSetup && { recipe: null, preparation: [] }) };
    })
    // Such as the requirements of a documentation folder.
    .filter(
      ({ row, directory, commands }) =>
        !row || [...commands, ...configured].some((found) => found.kind !== "setup" && found.directory === directory),
    );
  return { roots, commands: [...roots.flatMap(({ commands }) => commands), ...configured], configured };
}

/** A build that Pawl only found is left out: test commands build what they need. */
export function testSteps({ roots, commands, configured }: Survey, declared: string[]): Step[] {
  const own = [...configured.filter(({ kind }) => kind === "build"), ...commands.filter(({ kind }) => kind === "test")];
  return withDeclared(
    own,
    roots.flatMap(({ row, directory }) => (row ? [] : directory)),
    declared,
  );
}

/** The roots whose dependencies a step gets: of each language the nearest around it, or else the only one below it. */
export function rootsFor({ roots, commands, configured }: Survey, step: Step): Root[] {
  const start = startOf(step);
  const isFound = commands.some((found) => found === step && !configured.includes(found));
  const languages = new Set(roots.flatMap(({ row }) => row?.language ?? []));
  return [...languages].flatMap((language) => {
    const all = roots.filter(({ row }) => row?.language === language);
    const around = all.filter(({ directory }) => contains(directory, start));
    const below = isFound ? [] : all.filter(({ directory }) => contains(start, directory));
    return around.sort((a, b) => b.directory.length - a.directory.length)[0] ?? (below.length === 1 ? below : []);
  });
}

function overridesIn({ directory, files }: Project): NonNullable<ReturnType<typeof readCommands>["value"]> {
  const bytes = files.includes(CONFIG_FILE) ? readPlainFile(directory, CONFIG_FILE) : null;
  if (bytes === null) return {};
  const { value, finding } = readCommands(textOf(bytes), (path) =>
    files.some((file) => file !== path && contains(path, file)),
  );
  if (finding) throw new Unverifiable(finding.problem, finding.fix, finding.file, finding.line);
  return value;
}
