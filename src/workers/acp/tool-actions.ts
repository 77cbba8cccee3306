import { resolve } from "node:path";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { z } from "zod";
import type { Action } from "../../policy/action.ts";
import { quote } from "../../sandbox/shell.ts";

type Input = Record<string, unknown>;
type FileScope = "filesystem.read" | "filesystem.write";

const PATH_FIELD =
  /^((file|notebook|absolute|dir|old|new|move|source|destination|target)_?)?path$|^(file_?name|source|destination)$/i;
const MCP_NAME = /^mcp__(.+?)__(.+)$/;
const SHELL_WITH_SCRIPT = /^(?:(?:\/usr)?\/bin\/)?(?:ba|z|da)?sh -l?c$/;
const FILE_SCOPES = new Map<string, FileScope>([
  ["read", "filesystem.read"],
  ["search", "filesystem.read"],
  ["edit", "filesystem.write"],
  ["delete", "filesystem.write"],
  ["move", "filesystem.write"],
]);

const record = z.record(z.string(), z.unknown()).catch({});
const commandSchema = z.union([z.string().min(1), z.array(z.string()).min(1).transform(commandLine)]);
const pathsSchema = z.array(z.object({ path: z.string().optional() }).catch({})).catch([]);

/**
 * What a tool call would do, or undefined if that cannot be told. Its title never counts, since a model may write it.
 * A change of mode is not read either: it could be to one that asks no more.
 */
export function actionsOf(call: ToolCallUpdate, checkout: string): Action[] | undefined {
  const input = record.parse(call.rawInput);
  const kind = call.kind ?? "other";
  if (kind === "think") return [];
  if (kind === "switch_mode") return undefined;
  const mcp = mcpNamedBy(call);
  if (mcp) return [{ scope: "mcp", subject: mcp }];

  const commands = commandsIn(input, checkout);
  // The model writes the input, so an MCP tool named there never stands in for a command that is there too.
  if (kind === "execute") return some([...commands, ...mcpIn(input)]);
  if (kind === "fetch") return hostsIn(input);
  const paths = pathsIn(call, input).map((path) => resolve(checkout, path));
  const files = (scope: FileScope): Action[] => [...new Set(paths)].map((subject) => ({ scope, subject }));
  const scope = FILE_SCOPES.get(kind);
  if (!scope) {
    const touched = [...files("filesystem.read"), ...files("filesystem.write")];
    return some([...commands, ...mcpIn(input), ...touched, ...(hostsIn(input) ?? [])]);
  }
  // Some engines call a shell command that only reads a "read" or a "search".
  const found = some([...commands, ...files(scope), ...(kind === "move" ? files("filesystem.read") : [])]);
  return found ?? (kind === "search" ? [{ scope, subject: checkout }] : undefined);
}

function mcpNamedBy({ name, _meta }: ToolCallUpdate): string | undefined {
  const names = strings([name, _meta?.toolName, record.parse(_meta?.claudeCode).toolName]);
  return names.find((it) => MCP_NAME.test(it))?.replace(MCP_NAME, "@$1/$2");
}

function mcpIn({ server, tool }: Input): Action[] {
  return strings([server, tool]).length === 2 ? [{ scope: "mcp", subject: `@${server}/${tool}` }] : [];
}

function commandsIn(input: Input, checkout: string): Action[] {
  const folder = strings([input.cwd, input.workdir, input.directory, input.dir_path])[0];
  const cwd = folder && { cwd: resolve(checkout, folder) };
  const lines = [input.command, input.cmd].flatMap((given) => commandSchema.safeParse(given).data ?? []);
  return lines.map((subject) => ({ scope: "commands", subject, ...cwd }));
}

function commandLine(argv: string[]): string {
  const [shell, flags, script, ...rest] = argv;
  if (script && rest.length === 0 && SHELL_WITH_SCRIPT.test(`${shell} ${flags}`)) return script;
  return argv.map((word) => (/^[\w@%+:,./-]+$/.test(word) ? word : quote(word))).join(" ");
}

function pathsIn({ locations, content }: ToolCallUpdate, input: Input): string[] {
  const listed = [locations, content].flatMap((list) => pathsSchema.parse(list).map(({ path }) => path));
  const fields = Object.entries(input).flatMap(([name, value]) => (PATH_FIELD.test(name) ? [value] : []));
  return strings([...listed, ...fields]);
}

function hostsIn({ url, urls }: Input): Action[] | undefined {
  const hosts = strings([url, urls].flat()).map((text) => (URL.canParse(text) ? new URL(text).host : ""));
  return hosts.includes("") ? undefined : some(hosts.map((subject) => ({ scope: "network", subject })));
}

function strings(values: unknown[]): string[] {
  return values.filter((value): value is string => typeof value === "string" && value !== "");
}

function some(actions: Action[]): Action[] | undefined {
  return actions.length > 0 ? actions : undefined;
}
