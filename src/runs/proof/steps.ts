import { basename, dirname, join } from "node:path/posix";
import type { CommandKind } from "../../checks/toolchains/row.ts";
import { fieldsOf, type Installation, type Package, scriptOf } from "./packages.ts";

export interface Step {
  directory: string;
  command: string;
  prelude?: string[];
}

export interface ProjectCommand extends Step {
  kind: CommandKind;
  /** The text of the package script behind it. */
  script?: string;
}

/** The first of these names that a package has a script for. */
const SCRIPTS = {
  build: ["build"],
  test: ["test"],
  lint: ["lint"],
  types: ["typecheck", "type-check", "types", "check-types", "check:types", "tsc"],
} as const;
/** Where no script does it: a tool that the root both depends on and has settings for. */
const TOOLS = [
  { kind: "lint", name: "eslint", settings: /^(?:eslint\.config\.|\.eslintrc)[^/]*$/, command: "eslint ." },
  { kind: "lint", name: "@biomejs/biome", settings: /^biome\.jsonc?$/, command: "biome lint" },
  { kind: "types", name: "typescript", settings: /^tsconfig\.json$/, command: "tsc --noEmit" },
];
const PLACEHOLDER = /^echo .*no test specified/;
const TEST_SCRIPT = /^(?:(?:npm|pnpm|yarn) (?:run |run-script )?test|p?npm t|bun run test)$/;
const PYTEST = /^(?:(?:uv|poetry) run )?(?:python3? -m )?pytest(?: -[qv])?$/;
const CARGO_TEST = /^cargo test(?: --workspace| --no-fail-fast)*$/;
const ENTER = /^cd ["']?([^"'&]+?)["']? && /;
const DIRECTORY_FLAG = / (?:--prefix|--cwd|--dir|-C)[ =]["']?([^"' ]+)["']?/;

/** The project's own install scripts, which the shared install left out. Workspaces go before their root. */
export function preparationSteps(installations: Installation[]): Step[] {
  return installations.flatMap(({ manager, root, workspaces }) =>
    [...workspaces, root].flatMap((found) => {
      // Running `install` runs the scripts before and after it as well.
      const names = scriptOf(found, "install") === null ? ["preinstall", "postinstall"] : ["install"];
      return [...names, "prepare"]
        .filter((name) => scriptOf(found, name) !== null)
        .map((name) => ({ directory: found.directory, command: `${manager.run} ${name}` }));
    }),
  );
}

/** A root's own script of each kind, or else those of its workspaces. */
export function nodeCommands({ manager, root, workspaces }: Installation, files: string[]): ProjectCommand[] {
  const { directory, manifest } = root;
  const beside = files.filter((file) => dirname(file) === directory).map((file) => basename(file));
  const dependencies = { ...fieldsOf(manifest.dependencies), ...fieldsOf(manifest.devDependencies) };
  const tools = TOOLS.filter(
    ({ name, settings }) => name in dependencies && beside.some((file) => settings.test(file)),
  );
  return (["build", "test", "lint", "types"] as const).flatMap((kind) => {
    const commandsOf = (found: Package): ProjectCommand[] =>
      SCRIPTS[kind]
        .flatMap((name) => {
          const script = scriptOf(found, name);
          const command = kind === "test" ? manager.test : `${manager.run} ${name}`;
          return script === null || PLACEHOLDER.test(script)
            ? []
            : { kind, directory: found.directory, command, script };
        })
        .slice(0, 1);
    const direct = tools.filter((tool) => tool.kind === kind).map(({ command }) => ({ kind, directory, command }));
    return [commandsOf(root), workspaces.flatMap(commandsOf)].find(({ length }) => length > 0) ?? direct;
  });
}

/** `own`, then every declared command that is not one of them. A Node root's test script is never run in their place. */
export function withDeclared(own: ProjectCommand[], nodeRoots: string[], declared: string[]): Step[] {
  const seen = new Set([
    ...nodeRoots.map((directory) => identity(directory, "npm test")),
    ...own.flatMap(({ directory, command, script }) =>
      [command, script ?? command].map((line) => identity(directory, line)),
    ),
    identity(".", ""),
  ]);
  const steps: Step[] = [...own];
  for (const command of declared) {
    if (!seen.has(identity(".", command))) steps.push({ directory: ".", command: command.trim() });
    seen.add(identity(".", command));
  }
  return steps;
}

/** The folder that a step works in, after a leading `cd`. */
export function startOf({ directory, command }: Step): string {
  return join(directory, ENTER.exec(command)?.[1] ?? ".").replace(/\/$/, "");
}

/** Equal for the usual ways of writing the same command in the same folder. */
function identity(start: string, line: string): string {
  const text = line.trim().replace(/[ \t]+/g, " ");
  const command = text.replace(ENTER, "").replace(PYTEST, "pytest").replace(CARGO_TEST, "cargo test");
  const directory = join(start, ENTER.exec(text)?.[1] ?? ".", "./");
  return TEST_SCRIPT.test(command.replace(DIRECTORY_FLAG, ""))
    ? `${join(directory, DIRECTORY_FLAG.exec(command)?.[1] ?? ".", "./")}\0`
    : `${directory}\0\0${command}`;
}
