import { percentOff } from "./coupons.js";

const SHIPPING = 500;
const FREE_SHIPPING_OVER = 10_000;

export function priceOrder({ items, coupon }) {
  const subtotal = items.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
  const discount = Math.round((subtotal * percentOff(coupon)) / 100);
  const shipping = subtotal > FREE_SHIPPING_OVER ? 0 : SHIPPING;
  return { subtotal, discount, shipping, total: subtotal - discount + shipping };
}
