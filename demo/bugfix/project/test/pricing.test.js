import assert from "node:assert/strict";
import { test } from "node:test";
import { priceOrder } from "../src/pricing.js";

const price = (cents, coupon) => priceOrder({ items: [{ price: cents, quantity: 1 }], coupon });

test("a coupon comes off a small order, which pays for shipping", () => {
  assert.deepEqual(price(4000, "WELCOME"), { subtotal: 4000, discount: 400, shipping: 500, total: 4100 });
});

test("an order over 100 ships free", () => {
  assert.equal(price(12_000).total, 12_000);
});
