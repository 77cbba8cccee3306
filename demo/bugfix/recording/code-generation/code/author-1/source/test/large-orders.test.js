import assert from "node:assert/strict";
import { test } from "node:test";
import { priceOrder } from "../src/pricing.js";

const total = (cents) => priceOrder({ items: [{ price: cents, quantity: 1 }], coupon: "WELCOME" }).total;

test("an order over 100 gets its discount", () => assert.equal(total(12_000), 10_800));
test("a discount does not take free shipping away", () => assert.equal(total(10_500), 9450));
test("an order of exactly 100 pays for shipping", () => assert.equal(total(10_000), 9500));
