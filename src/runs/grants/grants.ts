import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { badInput, messageOf } from "../../base/pawl-error.ts";
import { textOf } from "../../base/text.ts";
import { writeWhole } from "../../ledger/write-whole.ts";
import type { Home } from "../home.ts";

/** What the user lets one project's tests and jobs have. Names only, never values. */
export interface Grants {
  env: string[];
  /** Files or folders, relative to the workspace. */
  files: string[];
  ports: number[];
  hosts: string[];
}

export const NO_GRANTS: Grants = { env: [], files: [], ports: [], hosts: [] };

const KINDS: Record<keyof Grants, { type: string; title: string }> = {
  env: { type: "string", title: "Variables for tests" },
  files: { type: "string", title: "Files for tests, and for jobs unless secret" },
  ports: { type: "number", title: "Local ports for tests and jobs" },
  hosts: { type: "string", title: "Hosts for tests and jobs" },
};
const KIND_NAMES = Object.keys(KINDS) as (keyof Grants)[];

export function readGrants(home: Home, workspace: string): Grants {
  const file = grantsFile(home, workspace);
  if (!existsSync(file)) return NO_GRANTS;
  try {
    const stored = JSON.parse(textOf(readFileSync(file)));
    return byKind((kind) => {
      const items: unknown = stored[kind] ?? [];
      if (Array.isArray(items) && items.every((item) => typeof item === KINDS[kind].type)) return items;
      throw new Error(`"${kind}" is not a list of ${KINDS[kind].type}s`);
    });
  } catch (error) {
    const message = `The grants in ${file} cannot be read: ${messageOf(error)}.`;
    throw badInput("bad-grants", message, "Delete that file, then give them again with `pawl grant`.");
  }
}

export function addGrants(home: Home, workspace: string, added: Grants): void {
  const held = readGrants(home, workspace);
  store(
    home,
    workspace,
    byKind((kind) => [...new Set([...held[kind], ...added[kind]])]),
  );
}

export function revokeGrants(home: Home, workspace: string, revoked: Grants): void {
  const held = readGrants(home, workspace);
  const lacks = (grants: Grants, kind: keyof Grants, item: unknown): boolean =>
    !grants[kind].some((one) => one === item);
  const unknown = KIND_NAMES.flatMap((kind) => [...revoked[kind]].filter((item) => lacks(held, kind, item)));
  if (unknown.length > 0) {
    throw badInput("not-granted", `This project has no grant for ${unknown.join(", ")}.`, "`pawl grant` lists them.");
  }
  store(
    home,
    workspace,
    byKind((kind) => [...held[kind]].filter((item) => lacks(revoked, kind, item))),
  );
}

/** One line for each kind that has any. */
export function describeGrants(grants: Grants): string[] {
  return KIND_NAMES.flatMap((kind) =>
    grants[kind].length > 0 ? `${KINDS[kind].title}: ${grants[kind].join(", ")}` : [],
  );
}

/** What a job may reach besides its provider and the registries. */
export function jobAccess({ hosts, ports }: Grants): { hosts: string[] } {
  return { hosts: [...hosts, ...ports.map((port) => `localhost:${port}`)] };
}

function store(home: Home, workspace: string, grants: Grants): void {
  const file = grantsFile(home, workspace);
  home.ensure();
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeWhole(file, `${JSON.stringify(grants, null, 2)}\n`, 0o600);
}

function grantsFile(home: Home, workspace: string): string {
  return join(home.projectDir(workspace), "grants.json");
}

function byKind(itemsOf: (kind: keyof Grants) => unknown[]): Grants {
  return Object.fromEntries(KIND_NAMES.map((kind) => [kind, itemsOf(kind)])) as unknown as Grants;
}
