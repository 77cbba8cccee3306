import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { SecretReference } from "../../base/secret-reference.ts";
import type { Action } from "../../policy/action.ts";

/** Both of OpenAI's APIs, chat and Responses, count as one. */
export type ProviderApi = "openai" | "anthropic" | "gemini";

/** `--auth broker`. What is left out is the engine's first API, and that API's own address and usual variable. */
export interface BrokerChoice {
  key?: SecretReference;
  api?: ProviderApi;
  /** With the version path where the API's clients expect one in their base URL, as in `https://host/v1`. */
  url?: string;
}

/** What one engine process is given in place of the key. */
export interface BrokerLink {
  api: ProviderApi;
  /** Scheme, address and port alone. The API's usual paths, such as `/v1/messages`, lie below it. */
  url: string;
  token: string;
}

/** What the user asked for on the command line. */
export interface EngineChoice {
  /** A name in the table, or "command". */
  name: string;
  /** `--engine-command`, already split. */
  command?: string[];
  model?: string;
  /** Absent for `--auth native`. */
  broker?: BrokerChoice;
  /** `--allow-host` */
  hosts: string[];
  /** The names given by `--allow-env`. */
  env: string[];
  /** The folder in Pawl's home that holds the ACP adapters it has installed. */
  adapters?: string;
}

/** A row of the engine table: all that Pawl knows about one coding agent. */
export interface Engine {
  name: string;
  title: string;
  /** How to get it. */
  install: string;
  /** How to log in to it. */
  logIn: string;
  /** Starts it as an ACP agent. */
  command: string[];
  /** For an engine that does not speak ACP itself. `command` is then the adapter's. */
  adapter?: Adapter;
  /** What the token count at the end of a turn covers. */
  tokensCover: "turn" | "conversation" | "last-request" | "nothing";
  statesCost: boolean;
  /** The scopes in which it can act without a permission request, as Pawl starts it. */
  unasked: ("commands" | "filesystem.read" | "filesystem.write" | "mcp")[];
  /** When it reads the project's instructions. Only an engine that waits for the prompt may get a conversation early. */
  readsProjectAt: "session" | "prompt";
  /** A project's settings that it cannot be kept from loading. With a `key`, only a JSON file that has it counts. */
  obeys?: { path: string; key?: string }[];
  /** The APIs through which it can be brokered, the usual one first. */
  apis: ProviderApi[];
  /** For each new conversation: the `_meta` of `session/new`, and a mode and a title to set once it is open. */
  session?: { meta?: Record<string, unknown>; mode?: string; title?: string };
  /** Finds the user's own login. It reads files and changes none. */
  access(model: string | undefined): Promise<Access>;
  /** Sends it to the broker, with no login. The broker's own address is not among the hosts. */
  brokered(link: BrokerLink, model: string | undefined): Access;
  /** What a permission request asks for. Where this gives nothing, the usual reading of ACP holds. */
  actionsOf?(toolCall: ToolCallUpdate): Action[] | undefined;
  /** Whether its last words are a provider's error, which some engines report as a finished turn. */
  providerErrorIn?(messageText: string): boolean;
}

/** An npm package that makes an ACP agent of an engine. */
export interface Adapter {
  package: string;
  version: string;
  /** Installed, without a copy of the engine. */
  megabytes: number;
  /** The oldest Node that runs it, where Pawl's own oldest does not. */
  node?: string;
  /** The engine's own program, and the variable that tells the adapter where it is. */
  program: string;
  variable: string;
}

/** How an engine gets to its model. */
export interface Access {
  /** In words for the user: the credentials that a job can see. */
  credential: string | null;
  hosts: string[];
  /** Fills a new, empty HOME, before anything runs in it. */
  furnish(home: string, checkout: string): Promise<Furnishing>;
}

export interface Furnishing {
  env: Record<string, string>;
  /** Added to its command. */
  args?: string[];
  /** Places outside its HOME that it must read. */
  readable?: string[];
  /** The values in its login, to keep out of logs and output. Refreshed tokens are added to this same list. */
  secrets?: string[];
  /** The user's own recent picks. Without `--model`, the first that the engine offers is used. */
  usualModels?: string[];
  /** Saves tokens that the engine has refreshed. Safe while it runs. */
  saveLogin?(): Promise<void>;
  /** Brings in tokens that were refreshed elsewhere. Only while the engine is paused. */
  renewLogin?(): Promise<void>;
}
