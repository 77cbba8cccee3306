import { describe } from "vitest";
import { environmentContract, fileContract } from "./files.contract.ts";
import { networkContract } from "./network.contract.ts";
import { processContract } from "./processes.contract.ts";

describe("sandbox", () => {
  for (const contract of [fileContract, networkContract, environmentContract, processContract]) contract("sandbox");
});

describe("trusted-host", () => {
  for (const contract of [environmentContract, processContract]) contract("trusted-host");
});
