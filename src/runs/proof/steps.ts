import { join } from "node:path/posix";
import { type Installation, type Package, scriptOf } from "./packages.ts";

export interface Step {
  directory: string;
  command: string;
}

export interface ProjectCommand extends Step {
  kind: "setup" | "build" | "test" | "lint" | "types";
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
const PLACEHOLDER = /^echo .*no test specified/;
const TEST_SCRIPT = /^(?:(?:npm|pnpm|yarn) (?:run |run-script )?test|p?npm t|bun run test)$/;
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
export function nodeCommands({ manager, root, workspaces }: Installation): ProjectCommand[] {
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
    const own = commandsOf(root);
    return own.length > 0 ? own : workspaces.flatMap(commandsOf);
  });
}

/** Each root's test script, or else those of its workspaces, then every declared command that is not one of them. */
export function testSteps(installations: Installation[], declared: string[]): Step[] {
  const tested = installations.flatMap(({ manager, root, workspaces }) =>
    (hasTests(root) ? [root] : workspaces.filter(hasTests)).map((found) => ({ found, command: manager.test })),
  );
  const seen = new Set([
    ...installations.map(({ directory }) => identity(directory, "npm test")),
    ...tested.flatMap(({ found, command }) => [
      identity(found.directory, command),
      identity(found.directory, scriptOf(found, "test") ?? command),
    ]),
    identity(".", ""),
  ]);
  const steps = tested.map(({ found, command }) => ({ directory: found.directory, command }));
  for (const command of declared) {
    if (!seen.has(identity(".", command))) steps.push({ directory: ".", command: command.trim() });
    seen.add(identity(".", command));
  }
  return steps;
}

function hasTests(found: Package): boolean {
  const script = scriptOf(found, "test");
  return script !== null && !PLACEHOLDER.test(script);
}

/** Equal for the usual ways of writing the same command in the same folder. */
function identity(start: string, line: string): string {
  const text = line.trim().replace(/[ \t]+/g, " ");
  const command = text.replace(ENTER, "");
  const directory = join(start, ENTER.exec(text)?.[1] ?? ".", "./");
  return TEST_SCRIPT.test(command.replace(DIRECTORY_FLAG, ""))
    ? `${join(directory, DIRECTORY_FLAG.exec(command)?.[1] ?? ".", "./")}\0`
    : `${directory}\0\0${command}`;
}
