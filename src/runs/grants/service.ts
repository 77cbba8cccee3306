import type { Home } from "../home.ts";
import { grantedFiles } from "./granted-files.ts";
import { addGrants, type Grants, readGrants, revokeGrants } from "./grants.ts";

/** The grants, and what they come to at this moment. */
export interface GrantReport extends Grants {
  workspace: string;
  secretFiles: string[];
  openFiles: string[];
  /** Variables that are not set, and paths with no ignored or secret file. */
  lacking: string[];
}

export async function changeGrants(home: Home, workspace: string, named: Grants, revoke = false): Promise<void> {
  if (revoke) return revokeGrants(home, workspace, named);
  // Refuses what is past the limits before it is stored.
  await grantedFiles(workspace, [...readGrants(home, workspace).files, ...named.files]);
  addGrants(home, workspace, named);
}

export async function reportOnGrants(workspace: string, grants: Grants): Promise<GrantReport> {
  const files = await grantedFiles(workspace, grants.files);
  const pathsOf = (secret: boolean): string[] => files.filter((file) => file.secret === secret).map(({ path }) => path);
  const lacking = [
    ...grants.env.filter((name) => process.env[name] === undefined),
    ...grants.files.filter((granted) => !files.some(({ path }) => `${path}/`.startsWith(`${granted}/`))),
  ];
  return { workspace, ...grants, secretFiles: pathsOf(true), openFiles: pathsOf(false), lacking };
}
