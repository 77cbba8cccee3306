import { badInput } from "../../base/pawl-error.ts";
import type { BrokerChoice, ProviderApi } from "../engines/engine.ts";
import { APIS } from "./apis.ts";

export type ResolvedBroker = Required<BrokerChoice>;

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** `apis` are those that the engine speaks, the usual one first. */
export function resolveBroker(choice: BrokerChoice, apis: ProviderApi[]): ResolvedBroker {
  const [usual] = apis;
  if (!usual) throw badInput("broker-api", "This engine works only with its own login.", "Use --auth native.");
  const api = choice.api ?? usual;
  if (!apis.includes(api)) {
    const fix = `Choose ${apis.join(" or ")}, or another engine.`;
    throw badInput("broker-api", `This engine does not speak the ${api} API.`, fix);
  }
  const key = choice.key ?? { kind: "env", name: APIS[api].variable };
  return { api, key, url: baseUrl(choice.url ?? APIS[api].url, api) };
}

/** No refusal repeats the URL, since it may hold a key. */
function baseUrl(text: string, api: ProviderApi): string {
  const refusal = (fault: string): Error =>
    badInput("broker-url", `The provider's URL ${fault}.`, `Give one such as ${APIS[api].url}.`);
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "https:" && url?.protocol !== "http:") throw refusal("does not start with https://");
  if (url.protocol === "http:" && !LOOPBACK.test(url.hostname)) {
    throw refusal("is plain http, which would show the key to the network");
  }
  if (url.username || url.password || url.search || url.hash) throw refusal("cannot hold a login, a query or a #");
  const path = url.pathname.replace(/\/+$/, "");
  // Where the engine's paths bring the version, one in the URL would be there twice.
  return url.origin + (APIS[api].pathInUrl ? path : path.replace(/\/v1(beta)?$/, ""));
}
