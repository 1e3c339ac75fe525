import assert from "node:assert/strict";
import { seconds } from "../src/duration.js";

assert.equal(seconds("45s"), 45, "45s is 45 seconds");
assert.equal(seconds("2h"), 7200, "2h is 7200 seconds");
assert.equal(seconds("1h30m"), 5400, "1h30m is 5400 seconds");
