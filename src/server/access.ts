// Who may use the app. It can approve writes, and any page in the same browser can send requests to loopback.
import type { MiddlewareHandler } from "hono";
import { NONCE, secureHeaders } from "hono/secure-headers";
import { timingSafeEqual } from "hono/utils/buffer";
import { Refusal } from "./faults.js";

/** Any port will do, since a tunnel may change it. A rebound DNS name is what this keeps out. */
const LOOPBACK = /^(?:127\.0\.0\.1|localhost)(?::\d+)?$/i;

export const ownOriginOnly: MiddlewareHandler = async (c, next) => {
  const host = c.req.header("Host") ?? "";
  const origin = c.req.header("Origin");
  if (!LOOPBACK.test(host)) throw new Refusal(403, "forbidden", "Open the app at 127.0.0.1 or localhost.");
  if (origin !== undefined && origin !== `http://${host}`) {
    throw new Refusal(403, "forbidden", "Requests from other sites are refused.");
  }
  await next();
};

export function bearerOnly(token: string): MiddlewareHandler {
  return async (c, next) => {
    c.header("Cache-Control", "no-store");
    const given = /^Bearer +(\S+)$/i.exec(c.req.header("Authorization") ?? "")?.[1] ?? "";
    if (!(await timingSafeEqual(token, given))) {
      c.header("WWW-Authenticate", "Bearer");
      throw new Refusal(401, "unauthorized", 'Send the token that "surefoot ui" printed, as a bearer token.');
    }
    await next();
  };
}

export const strictHeaders = secureHeaders({
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'", NONCE],
    imgSrc: ["'self'", "data:"],
    fontSrc: ["'self'"],
    connectSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
  },
});
