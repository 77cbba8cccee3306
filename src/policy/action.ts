/** Something that an agent wants to do, in the one form that every gate gives to the evaluator. */
export type Action =
  /** A shell command line, and the folder that it runs in where that is known. */
  | { scope: "commands"; subject: string; cwd?: string }
  /** A path, absolute or relative to the project's root. */
  | { scope: "filesystem.read" | "filesystem.write"; subject: string }
  /** `@server/tool` */
  | { scope: "mcp"; subject: string }
  /** `host` or `host:port` */
  | { scope: "network"; subject: string }
  | { scope: "engines" | "isolation" | "capabilities"; subject: string };

export type Effect = "allow" | "ask" | "deny";

export interface Verdict {
  effect: Effect;
  /** One sentence for a person or a model. Unless it allows, it names the rule and the file and line that hold it. */
  reason: string;
}
