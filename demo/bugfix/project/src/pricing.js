import { percentOff } from "./coupons.js";

const SHIPPING = 500;
const FREE_SHIPPING_OVER = 10_000;

export function priceOrder({ items, coupon }) {
  const subtotal = items.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
  if (subtotal > FREE_SHIPPING_OVER) {
    return { subtotal, discount: 0, shipping: 0, total: subtotal };
  }
  const discount = Math.round((subtotal * percentOff(coupon)) / 100);
  return { subtotal, discount, shipping: SHIPPING, total: subtotal - discount + SHIPPING };
}
