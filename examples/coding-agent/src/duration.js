/** The seconds in a duration such as "1h30m". */
export function seconds(duration) {
  const [, count, unit] = /(\d+)([hms])/.exec(duration);
  return count * { h: 360, m: 60, s: 1 }[unit];
}
