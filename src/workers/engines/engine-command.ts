import { statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parse } from "unbash";
import { badInput } from "../../base/pawl-error.ts";

const EXPANSIONS = /"type":"(\w+Expansion|ProcessSubstitution)"/;

/** Splits as a shell would, but runs none. Files become absolute paths, since the engine starts in a checkout. */
export function parseEngineCommand(text: string, cwd: string): string[] {
  const script = parse(text);
  const [statement, ...others] = script.commands;
  const command = statement?.command;
  if (script.errors?.length) throw refusal(`cannot be read: ${script.errors[0]?.message}`);
  if (!command) throw refusal("is empty");
  if (command.type !== "Command" || !command.name || others.length || statement.background) {
    throw refusal("must be a single command");
  }
  if (command.prefix.length || command.redirects.length) throw refusal("cannot set variables or redirect");

  return [command.name, ...command.args].map((word, index) => {
    if (word.type !== "Word" || EXPANSIONS.test(JSON.stringify(word.parts ?? []))) {
      throw refusal(`cannot expand ${word.text}`);
    }
    if (word.text.startsWith("~/")) return join(homedir(), word.value.slice(2));
    const isProgramName = index === 0 && !word.value.includes("/");
    return !isProgramName && namesPath(word.value, cwd) ? resolve(cwd, word.value) : word.value;
  });
}

/** A bare word that matches a folder is more likely a subcommand, such as `acp`. */
function namesPath(word: string, cwd: string): boolean {
  try {
    return statSync(resolve(cwd, word)).isFile() || word.startsWith("./") || word.startsWith("../");
  } catch {
    return false;
  }
}

function refusal(fault: string): Error {
  return badInput(
    "bad-engine-command",
    `--engine-command ${fault}.`,
    'No shell runs it: give a program and its arguments, as in --engine-command "my-agent --acp". Pass variables with --allow-env.',
  );
}
