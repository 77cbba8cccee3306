import type { SecureContext } from "node:tls";
import { generateCa } from "@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-ca.js";
import { secureContextFor } from "@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-leaf.js";

/** A certificate authority that lives in memory alone. The library's `createMitmCA` would write its key to disk. */
export function newAuthority(): { certificate: string; identityOf(host: string): SecureContext } {
  const authority = {
    ...generateCa({ cn: "Pawl registry relay" }),
    certPath: "",
    keyPath: "",
    trustBundlePath: "",
    leafCerts: new Map(),
    secureContexts: new Map(),
    crlDer: Buffer.alloc(0),
    ephemeral: false,
  };
  return { certificate: authority.certPem, identityOf: (host) => secureContextFor(authority, host) };
}
