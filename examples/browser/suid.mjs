// Makes Suids in a browser or in Node, from the blocks of `idmint serve`.
// It has no dependencies: copy this file into your project.

const DIGITS = "0123456789acdefghijkmnprstuvwxyz";
const PAIRS = "bloq"; // stand for the digits 00, 01, 02 and 03

// A Suid has 53 bits, so it fits a number, but not the 32-bit operators.
const SHARDS = 4;
const IDS_PER_BLOCK = 256;
const BLOCK_SIZE = IDS_PER_BLOCK * SHARDS;

const REQUEST_TIMEOUT_MS = 10_000; // longer than a server takes to answer 503
const FIRST_BACKOFF_MS = 100;
const LONGEST_BACKOFF_MS = 2_000;
const LONGEST_RETRY_AFTER_MS = 300_000;
const RETRIED_STATUSES = [408, 429, 500, 502, 503, 504];

/**
 * Returns the text of the Suid that a database stores as `integer`.
 * @param {number} integer
 * @returns {string}
 */
export function formatSuid(integer) {
  if (!Number.isSafeInteger(integer) || integer < 0) {
    throw new RangeError(`${integer} is not a Suid: it must be an integer from 0 to 2^53-1`);
  }
  /** @type {(n: number) => string} */
  const base32 = (n) => n.toString(32).replace(/./g, (digit) => DIGITS[parseInt(digit, 32)]);
  return isBlock(integer) ? base32(Math.floor(integer / BLOCK_SIZE)) + PAIRS[integer % SHARDS] : base32(integer);
}

/**
 * Returns the integer that a database stores for a Suid's text.
 * @param {string} text
 * @returns {number}
 * @throws {SyntaxError | RangeError}
 */
export function parseSuid(text) {
  const digits = typeof text === "string" && /^(?:suid:)?([0-9a-z]+)$/i.exec(text)?.[1];
  if (!digits) {
    throw new SyntaxError("a Suid is a string of the digits 0-9 and the letters a-z");
  }
  let integer = 0;
  for (const digit of digits.toLowerCase()) {
    integer = PAIRS.includes(digit) ? integer * 32 * 32 + PAIRS.indexOf(digit) : integer * 32 + DIGITS.indexOf(digit);
  }
  if (!Number.isSafeInteger(integer)) {
    throw new RangeError("a Suid has at most 53 bits");
  }
  return integer;
}

/**
 * Reports whether a Suid is the first of a block. Block 0 is never handed out.
 * @param {number} integer
 * @returns {boolean}
 */
function isBlock(integer) {
  return integer >= BLOCK_SIZE && integer % BLOCK_SIZE < SHARDS;
}

/**
 * @typedef {object} Server
 * @property {URL} url
 * @property {number} readyAt when it may be asked again, by `performance.now`
 * @property {number} backoff in milliseconds
 * @property {Error} [failure] of its last request
 */

/** A reply that asking again would not change. */
class Refusal extends Error {}

/**
 * Makes Suids from the blocks of up to four servers, which it asks in turn.
 *
 * It keeps its blocks in memory alone. Tabs share localStorage, so a block that
 * was kept there would give each tab the same IDs.
 */
export class SuidGenerator {
  /** @type {Server[]} the next to ask comes first */
  #servers;
  /** @type {Headers} */
  #headers;
  /** @type {number} */
  #timeout;
  /** @type {number[]} */
  #blocks = [];
  /** How many IDs of the first block are used. */
  #used = 0;
  /** @type {({server: Server, block: number} | undefined)[]} the highest block of each shard */
  #highest = [];
  /** @type {Promise<boolean> | undefined} */
  #refilling;

  /**
   * @param {string[]} urls one for each shard. A URL without a path means /suid/ on that host.
   * @param {object} [options]
   * @param {string} [options.token] the servers' bearer token
   * @param {number} [options.timeout] how many milliseconds `next` goes on retrying
   */
  constructor(urls, { token, timeout = 30_000 } = {}) {
    if (!Array.isArray(urls) || urls.length < 1 || urls.length > SHARDS) {
      throw new RangeError(`give an array of 1 to ${SHARDS} URLs, one for each shard`);
    }
    this.#servers = urls.map((url) => ({ url: blocksURL(url), readyAt: 0, backoff: 0 }));
    this.#headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
    this.#timeout = timeout;
  }

  /**
   * Returns the text of a new Suid. Most calls make no request.
   * @returns {Promise<string>}
   */
  async next() {
    const deadline = performance.now() + this.#timeout;
    while (this.#blocks.length === 0) {
      if (!(await this.#refill())) await this.#waitToRetry(deadline);
    }
    const integer = this.#blocks[0] + this.#used * SHARDS;
    this.#used++;
    if (this.#used === IDS_PER_BLOCK) {
      this.#blocks.shift();
      this.#used = 0;
    } else if (this.#used === IDS_PER_BLOCK / 2 && this.#blocks.length === 1) {
      void this.#refill();
    }
    return formatSuid(integer);
  }

  /**
   * Throws if every server refuses, or none will be ready before the deadline.
   * @param {number} deadline
   * @returns {Promise<void>}
   */
  async #waitToRetry(deadline) {
    const readyAt = Math.max(performance.now(), Math.min(...this.#servers.map((server) => server.readyAt)));
    if (readyAt >= deadline || this.#servers.every((server) => server.failure instanceof Refusal)) {
      const causes = this.#servers.map(({ url, failure }) => `${url.origin}${url.pathname}: ${failure?.message}`);
      throw new Error(`no server gives Suid blocks; ${causes.join("; ")}`);
    }
    await new Promise((resolve) => setTimeout(resolve, readyAt - performance.now()));
  }

  /**
   * Reports whether a block came. Calls that overlap share their requests.
   * @returns {Promise<boolean>}
   */
  #refill() {
    this.#refilling ??= this.#askInTurn().finally(() => (this.#refilling = undefined));
    return this.#refilling;
  }

  /** @returns {Promise<boolean>} */
  async #askInTurn() {
    for (const server of this.#servers.filter(({ readyAt }) => readyAt <= performance.now())) {
      this.#servers = [...this.#servers.filter((other) => other !== server), server];
      try {
        this.#accept(server, await this.#fetchBlock(server));
        server.failure = undefined;
        server.backoff = 0;
        return true;
      } catch (error) {
        server.failure = error instanceof Error ? error : new Error(String(error));
        server.backoff = Math.min(Math.max(2 * server.backoff, FIRST_BACKOFF_MS), LONGEST_BACKOFF_MS);
        server.readyAt = Math.max(server.readyAt, performance.now() + server.backoff * (1 - Math.random() / 2));
      }
    }
    return false;
  }

  /**
   * @param {Server} server
   * @returns {Promise<number>}
   */
  async #fetchBlock(server) {
    const url = new URL(server.url);
    url.searchParams.set("nonce", Math.random().toString(36).slice(2)); // for caches that ignore Cache-Control
    const response = await fetch(url, {
      headers: this.#headers,
      cache: "no-store",
      redirect: "manual",
      signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    });
    const body = await response.text();
    if (RETRIED_STATUSES.includes(response.status)) {
      const seconds = Number(response.headers.get("Retry-After")) || 0;
      server.readyAt = performance.now() + Math.min(seconds * 1000, LONGEST_RETRY_AFTER_MS);
      throw new Error(`status ${response.status}`);
    }
    if (response.status !== 200) {
      throw new Refusal(`status ${response.status}`);
    }
    if (Number(response.headers.get("Age")) > 0) {
      throw new Refusal("the reply came from a cache, so others may hold its block");
    }
    return readBlock(body);
  }

  /**
   * Refuses a block that could repeat an ID. A store only counts upwards.
   * @param {Server} server
   * @param {number} block
   * @returns {void}
   */
  #accept(server, block) {
    const shard = block % SHARDS;
    const highest = this.#highest[shard];
    if (highest && highest.server !== server) {
      throw new Refusal(`it serves shard ${shard}, as another server does`);
    }
    if (highest && block <= highest.block) {
      throw new Refusal(`block ${formatSuid(block)} is not above ${formatSuid(highest.block)}, which came earlier`);
    }
    this.#highest[shard] = { server, block };
    this.#blocks.push(block);
  }
}

/**
 * @param {string} address which may be relative to the page
 * @returns {URL}
 */
function blocksURL(address) {
  const url = new URL(address, globalThis.location?.href);
  if (url.pathname === "/") url.pathname = "/suid/";
  if (!url.pathname.endsWith(".json")) url.pathname = url.pathname.replace(/\/?$/, "/suid.json");
  url.searchParams.set("blocks", "1");
  return url;
}

/**
 * @param {string} body
 * @returns {number}
 */
function readBlock(body) {
  try {
    /** @type {unknown} */
    const list = JSON.parse(body);
    const block = Array.isArray(list) ? parseSuid(list[0]) : 0;
    if (isBlock(block)) return block;
  } catch {
    // Refused below, like any other body.
  }
  throw new Refusal("the reply is not a list of blocks");
}
