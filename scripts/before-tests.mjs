import { installSystemPackages } from "./set-up.mjs";

await installSystemPackages();
await import("./build.mjs");
