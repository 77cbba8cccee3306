const PERCENT_OFF = { WELCOME: 10, LOYAL: 15 };

export function percentOff(coupon) {
  return Object.hasOwn(PERCENT_OFF, coupon) ? PERCENT_OFF[coupon] : 0;
}
