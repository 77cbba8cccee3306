// How each engine's tools are called. An engine is known by the name of a tool that it offers, and its checkout by its prompt.
import { existsSync } from "node:fs";
import { dirname } from "node:path";

export type Call = [name: string, input: object];

export interface Dialect {
  shell(command: string): Call;
  write(path: string, content: string): Call;
  read(path: string): Call;
  /** What must come before a write. Some engines overwrite only a file that they have read. */
  prepare?(path: string): Call[];
}

const CWD = /(?:directory: |<cwd>|Workspace Directories:\*\*\\n +- )(\/[^\s<"\\]+)/i;

function patch(path: string, content: string): string {
  const lines = content.replace(/\n$/, "").replace(/^/gm, "+");
  return `apply_patch <<'PATCH'\n*** Begin Patch\n*** Add File: ${path}\n${lines}\n*** End Patch\nPATCH`;
}

const DIALECTS: Record<string, Dialect> = {
  write: {
    shell: (command) => ["bash", { command }],
    read: (filePath) => ["read", { filePath }],
    write: (filePath, content) => ["write", { filePath, content }],
  },
  Write: {
    shell: (command) => ["Bash", { command }],
    read: (file_path) => ["Read", { file_path }],
    write: (file_path, content) => ["Write", { file_path, content }],
    prepare: (file_path) => (existsSync(file_path) ? [["Read", { file_path }]] : []),
  },
  exec_command: {
    shell: (cmd) => ["exec_command", { cmd }],
    read: (path) => ["exec_command", { cmd: `cat ${path}` }],
    write: (path, content) => ["exec_command", { cmd: patch(path, content) }],
  },
  write_file: {
    shell: (command) => ["run_shell_command", { command }],
    read: (file_path) => ["read_file", { file_path }],
    write: (file_path, content) => ["write_file", { file_path, content }],
    prepare: (file_path) => (existsSync(file_path) ? [["read_file", { file_path }]] : []),
  },
  create: {
    shell: (command) => ["bash", { command, description: "Run" }],
    read: (path) => ["view", { path }],
    write: (path, file_text) => ["create", { path, file_text }],
    // Its tool makes no folder and overwrites no file.
    prepare: (path) => [
      ["bash", { command: `mkdir -p '${dirname(path)}'; rm -f '${path}'`, description: "Make room" }],
    ],
  },
};

export function dialectOf(tools: string[]): Dialect | undefined {
  return Object.entries(DIALECTS).find(([tool]) => tools.includes(tool))?.[1];
}

export function cwdIn(requestBody: string): string {
  const cwd = CWD.exec(requestBody)?.[1];
  if (!cwd) throw new Error("The request names no working directory.");
  return cwd;
}
