/** Shorter values, such as `DEBUG=1`, are no secrets, and hiding them would garble a message. */
const SHORTEST = 8;

/** Takes the given keys out of a text that another program wrote, before it can reach an error or the journal. */
export function hiding(values: Iterable<string | undefined>): (text: string) => string {
  const secrets = [...values]
    .flatMap((value) => (value ? [value, value.replace(/^(Bearer|Basic|Token)\s+/i, "")] : []))
    .filter((value) => value.length >= SHORTEST)
    .sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, "[hidden]"), text);
}

/** The name of a variable, header or flag whose value is a key. */
export const KEY_NAME = /key|token|secret|passw|pwd|credential|auth|cookie|(?<![a-z])pa(t|ss)(?![a-z])/i;
