import { join } from "node:path/posix";
import { parse } from "@decimalturn/toml-patch";
import { digestOf, digestOfValue } from "../../base/digest.ts";
import { textOf } from "../../base/text.ts";
import { COMMAND_KINDS, type Row } from "../../checks/toolchains/row.ts";
import { type RowRoot, rowRoots } from "../../checks/toolchains.ts";
import { findProgram, realPath } from "../../sandbox/paths.ts";
import { readInstallations } from "./packages.ts";
import { type Project, readPlainFile } from "./project.ts";
import { type Recipe, recipeFor } from "./recipe.ts";
import { nodeCommands, type ProjectCommand, preparationSteps, type Step } from "./steps.ts";

/** A package root of any toolchain. */
export interface Root {
  directory: string;
  tool: Pick<Row, "program" | "howToGet">;
  /** Absent for Node. */
  row?: Row;
  /** Null where there is nothing to install. */
  recipe: Recipe | null;
  /** Run in the checkout, after the install. */
  preparation: Step[];
  commands: ProjectCommand[];
}

export async function readRoots(project: Project, image?: string): Promise<Root[]> {
  const node = (await readInstallations(project)).map((installation): Root => {
    const { directory, manager: tool } = installation;
    const recipe = recipeFor(project, installation, image);
    const setup: ProjectCommand[] = recipe ? [{ kind: "setup", directory, command: recipe.command }] : [];
    const commands = [...setup, ...nodeCommands(installation, project.files)];
    return { directory, tool, recipe, preparation: preparationSteps([installation]), commands };
  });
  const text = (path: string): string =>
    textOf((project.files.includes(path) && readPlainFile(project.directory, path)) || new Uint8Array()).replaceAll(
      "\r\n",
      "\n",
    );
  const tested = node.filter(({ commands }) => commands.some(({ kind }) => kind === "test"));
  const others = rowRoots(project.files, tested, { text, toml: (path) => parse(text(path)) }).map((found): Root => {
    const { directory, row } = found;
    const commands = COMMAND_KINDS.flatMap((kind) => {
      const command = found.commands[kind];
      return command ? { kind, directory, command } : [];
    });
    return { directory, tool: row, row, recipe: rowRecipe(project, found, image), preparation: [], commands };
  });
  return [...node, ...others];
}

/** Shell lines that point a root's tools at its dependencies. `$PAWL_ROOT` is the folder that the command may write. */
export function preludeOf({ directory, row }: Pick<Root, "directory" | "row">, stage: "setup" | "check"): string[] {
  if (!row?.env) return [];
  const places = `ROOT="$PAWL_ROOT"${directory === "." ? "" : `/'${directory.replaceAll("'", "'\\''")}'`}; DEPS="$ROOT/${row.folder}"`;
  if (stage === "check") return [places, row.env, row.offline ?? ""];
  return [places, row.env, `mkdir -p "$DEPS" && { ${row.prepare ?? ":"}; } || exit`];
}

function rowRecipe(project: Project, { directory, row, view, commands }: RowRoot, image?: string): Recipe | null {
  const { setup: command } = commands;
  if (!command) return null;
  const files: Recipe["files"] = new Map();
  for (const path of project.files.filter((file) => row.inputs?.test(file))) {
    files.set(path, readPlainFile(project.directory, path) ?? "");
  }
  for (const [path, text] of Object.entries(row.written?.(view) ?? {})) files.set(join(directory, path), text);
  const digests = [...files].map(([path, content]) => `${path} ${digestOf(content)}`).sort();
  for (const path of project.files.filter((file) => row.blanks?.test(file) && !files.has(file))) files.set(path, "");
  const tool = image ?? realPath(findProgram(row.program) ?? "/");
  return {
    key: digestOfValue([tool, process.platform, process.arch, directory, command, digests]),
    directory,
    command,
    prelude: preludeOf({ directory, row }, "setup"),
    env: {},
    files,
    outputs: [join(directory, row.folder)],
  };
}
