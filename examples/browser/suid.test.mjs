import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";

import { SuidGenerator, formatSuid, parseSuid } from "./suid.mjs";

/**
 * @type {{
 *   valid: {int: string, text: string, base32: string}[],
 *   accepted: {input: string, text: string}[],
 *   invalid: {input: string, error: string}[],
 *   invalidIntegers: {int: string}[],
 * }}
 */
const vectors = JSON.parse(readFileSync(new URL("../../conformance/vectors/suid.json", import.meta.url), "utf8"));

test("the vectors", () => {
  for (const { int, text, base32 } of vectors.valid) {
    assert.equal(formatSuid(Number(int)), text);
    assert.equal(parseSuid(text), Number(int));
    assert.equal(parseSuid(base32), Number(int));
  }
  for (const { input, text } of vectors.accepted) {
    assert.equal(formatSuid(parseSuid(input)), text);
  }
  for (const { input, error } of vectors.invalid) {
    assert.throws(() => parseSuid(input), error === "range" ? RangeError : SyntaxError, input);
  }
  for (const { int } of vectors.invalidIntegers) {
    assert.throws(() => formatSuid(Number(int)), RangeError, int);
  }
});

/** @typedef {{status?: number, headers?: Record<string, string>, body?: string}} Reply */

/**
 * Starts a server that gives the replies in order, and then repeats the last.
 * @param {import("node:test").TestContext} t
 * @param {...Reply} replies
 * @returns {Promise<{url: string, paths: string[]}>}
 */
async function serve(t, ...replies) {
  /** @type {string[]} */
  const paths = [];
  const server = createServer((request, response) => {
    const { status = 200, headers, body } = replies[Math.min(paths.length, replies.length - 1)];
    paths.push(String(request.url).split("?")[0]);
    response.writeHead(status, { Connection: "close", ...headers }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => void server.close());
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${port}`, paths };
}

/** @type {(suids: SuidGenerator, n: number) => Promise<string[]>} */
const take = (suids, n) => Promise.all(Array.from({ length: n }, () => suids.next()));

test("the last block is counted through exactly", async (t) => {
  const { url } = await serve(t, { body: '["7zzzzzzzzq"]' });
  const ids = await take(new SuidGenerator([url]), 256);
  assert.deepEqual([ids[0], ids[1], ids[255]], ["7zzzzzzzzq", "7zzzzzzzz07", "7zzzzzzzzzz"]);
});

test("a URL's path is where the handler is mounted", async (t) => {
  const { url, paths } = await serve(t, { body: '["1b"]' });
  for (const path of ["", "/", "/ids", "/ids/", "/ids/suid.json"]) {
    await new SuidGenerator([url + path]).next();
  }
  assert.deepEqual(paths, ["/suid/suid.json", "/suid/suid.json", "/ids/suid.json", "/ids/suid.json", "/ids/suid.json"]);
});

test("a failing server is asked again", async (t) => {
  const { url } = await serve(t, { status: 503 }, { status: 502 }, { body: '["1b"]' });
  assert.equal(await new SuidGenerator([url]).next(), "1b");
});

test("a server is left alone until its Retry-After", async (t) => {
  const { url, paths } = await serve(t, { status: 503, headers: { "Retry-After": "120" } });
  const suids = new SuidGenerator([url]);
  await assert.rejects(suids.next(), /status 503/);
  await assert.rejects(suids.next(), /status 503/);
  assert.equal(paths.length, 1);
});

test("replies that are no block are refused at once", async (t) => {
  /** @type {[Reply, RegExp][]} */
  const cases = [
    [{ status: 401 }, /status 401/],
    [{ status: 302, headers: { Location: "/elsewhere" } }, /status 302/],
    [{ body: '["1b"]', headers: { Age: "3" } }, /from a cache/],
  ];
  for (const body of ["<html>", "[]", "null", '"1b"', "[1024]", '["0"]', '["1z4"]']) {
    cases.push([{ body }, /not a list of blocks/]);
  }
  for (const [reply, message] of cases) {
    const { url, paths } = await serve(t, reply);
    await assert.rejects(new SuidGenerator([url]).next(), message);
    assert.equal(paths.length, 1);
  }
});

test("a block that came before is refused", async (t) => {
  const { url } = await serve(t, { body: '["1b"]' });
  const suids = new SuidGenerator([url]);
  await take(suids, 256);
  await assert.rejects(suids.next(), /block 1b is not above 1b/);
});

test("a second server of a shard is refused", async (t) => {
  const first = await serve(t, { body: '["1b"]' }, { status: 404 });
  const second = await serve(t, { body: '["2b"]' });
  const suids = new SuidGenerator([first.url, second.url]);
  await take(suids, 256);
  await assert.rejects(suids.next(), /it serves shard 0, as another server does/);
});
