// Calls the API as a browser would, and prints the IDs that it saw in each table.
import assert from "node:assert/strict";

async function call(status, path, body) {
  const response = await fetch(process.argv[2] + path, body && { method: "POST", body: JSON.stringify(body) });
  const text = await response.text();
  assert.equal(response.status, status, `${path}: ${text}`);
  return JSON.parse(text);
}

async function create(path, body) {
  const row = await call(201, path, body);
  assert.deepEqual(row, { id: row.id, ...body });
  assert.deepEqual(await call(200, `${path}/${encodeURIComponent(row.id)}`), row);
  return row;
}

async function list(path, filter = {}) {
  const rows = [];
  for (let after = ""; after !== undefined; ) {
    const page = await call(200, `${path}?${new URLSearchParams({ ...filter, after, limit: 2 })}`);
    assert.ok(page.items.length <= 2);
    rows.push(...page.items);
    after = page.next;
  }
  return rows;
}

const made = { tenants: [await create("/tenants", { id: "GrößeWelt" })], users: [], orders: [], events: [] };
for (let i = 0; i < 5; i++) {
  made.users.push(await create("/users", { tenantId: "GrößeWelt", name: `user ${i}` }));
  made.orders.push(await create("/orders", { userId: made.users[i].id, item: "tea" }));
  made.events.push(await create("/events", { orderId: made.orders[i].id, kind: "A&'\\" }));
}
for (const [table, rows] of Object.entries(made)) assert.deepEqual(await list(`/${table}`), rows);

const millisOf = (order) => Number(BigInt(order.id) >> 19n) + Date.UTC(1900, 0);
const split = millisOf(made.orders[2]);
const at = (millis) => new Date(millis).toISOString();
assert.deepEqual(await list("/orders", { from: at(split) }), made.orders.filter((o) => millisOf(o) >= split));
assert.deepEqual(await list("/orders", { before: at(split) }), made.orders.filter((o) => millisOf(o) < split));
assert.deepEqual(await list("/events", { from: at(split - 3600e3), before: at(split + 3600e3) }), made.events);
assert.deepEqual(await list("/events", { before: at(split - 3600e3) }), []);

for (const [status, message, path, body] of [
  [400, /^userId: invalid Suid "1z!"/, "/orders", { userId: "1z!" }],
  [400, /^id: invalid Token "acme".*"Acme"/, "/tenants/acme"],
  [400, /^id: invalid Snowflake44 "-1"/, "/orders/-1"],
  [400, /^after: invalid RONUUID .*%2B/, "/events?after=1CQAneD+replica"],
  [400, /^query: /, "/events?after=4%5"],
  [400, /^limit: /, "/users?limit=0"],
  [400, /^from: /, "/orders?from=yesterday"],
  [400, /hold no time/, `/users?from=${at(split)}`],
  [400, /^id: it is required/, "/tenants", {}],
  [400, /^id: the server assigns it/, "/users", { id: "1z4" }],
  [404, /no row/, "/users/0"],
  [409, /taken/, "/tenants", { id: "GrößeWelt" }],
  [422, /does not exist/, "/users", { tenantId: "Nobody" }],
]) {
  assert.match((await call(status, path, body)).error, message);
}

console.log(JSON.stringify(Object.fromEntries(Object.entries(made).map(([table, rows]) => [table, rows.map((row) => row.id)]))));
