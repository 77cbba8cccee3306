import { Option } from "commander";
import type { ExitCode } from "../../base/pawl-error.ts";

/** A command takes its arguments, then its options. Commander has checked both, so each states its own types. */
type Handler = (...given: never[]) => Promise<ExitCode> | ExitCode;

export interface Declaration {
  usage: string;
  help: string;
  /** Beside those that every command has. */
  options?: Option[];
  /** Its arguments are another program's command line, flags and all. */
  takesCommandLine?: boolean;
  /** A command's code is loaded only when it is called, which keeps the light ones quick. */
  load(): Promise<Handler>;
}

export function option<Value>(flags: string, help: string, read?: (text: string, earlier: Value) => Value): Option {
  return read ? new Option(flags, help).argParser(read) : new Option(flags, help);
}
