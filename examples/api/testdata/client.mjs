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

const made = { tenants: [await create("/tenants", { id: "GrößeWelt" })], users: [], products: [], orders: [], events: [] };
for (let i = 0; i < 5; i++) {
  made.users.push(await create("/users", { tenantId: "GrößeWelt", name: `user ${i}` }));
  made.products.push(await create("/products", { name: "tea" }));
  made.orders.push(await create("/orders", { userId: made.users[i].id, productId: made.products[i].id, status: "Paid" }));
  made.events.push(await create("/events", { orderId: made.orders[i].id, kind: "A&'\\" }));
}
for (const [table, rows] of Object.entries(made)) assert.deepEqual(await list(`/${table}`), rows);

const [user, product, order] = [made.users[0].id, made.products[0].id, made.orders[0].id];
assert.match(order, /^ord_[0-9a-z]{26}$/);

const millisOf = (row) => Number(BigInt(row.id.slice("prd_".length)) >> 19n) + Date.UTC(1900, 0);
const split = millisOf(made.products[2]);
const at = (millis) => new Date(millis).toISOString();
assert.deepEqual(await list("/products", { from: at(split) }), made.products.filter((p) => millisOf(p) >= split));
assert.deepEqual(await list("/products", { before: at(split) }), made.products.filter((p) => millisOf(p) < split));
assert.deepEqual(await list("/events", { from: at(split - 3600e3), before: at(split + 3600e3) }), made.events);
assert.deepEqual(await list("/events", { before: at(split - 3600e3) }), []);

for (const [status, message, path, body] of [
  [400, /^userId: invalid SuidOf\[User\] "usr_1z!"/, "/orders", { userId: "usr_1z!" }],
  [400, /^userId: .*must start with "usr_"/, "/orders", { userId: product }],
  [400, /^orderId: .*must start with "ord_"/, "/events", { orderId: 1 }],
  [400, /^status: .*one of Open, Paid, Shipped/, "/orders", { status: "Lost" }],
  [400, /^id: invalid Token "acme".*"Acme"/, "/tenants/acme"],
  [400, /^id: .*it is negative/, "/products/prd_-1"],
  [400, /^id: .*must start with "ord_"/, `/orders/${user}`],
  [400, /^id: .*has been changed/, `/orders/${order.slice(0, -1)}${order.endsWith("0") ? 1 : 0}`],
  [400, /^after: invalid RONUUIDOf.*%2B/, "/events?after=evt_1CQAneD+replica"],
  [400, /^query: /, "/events?after=4%5"],
  [400, /^limit: /, "/users?limit=0"],
  [400, /^from: /, "/products?from=yesterday"],
  [400, /show no time/, `/orders?from=${at(split)}`],
  [400, /^id: it is required/, "/tenants", {}],
  [400, /^id: the server assigns it/, "/users", { id: "usr_1z4" }],
  [404, /no row/, "/users/usr_0"],
  [409, /taken/, "/tenants", { id: "GrößeWelt" }],
  [422, /does not exist/, "/users", { tenantId: "Nobody" }],
]) {
  assert.match((await call(status, path, body)).error, message);
}

console.log(JSON.stringify(Object.fromEntries(Object.entries(made).map(([table, rows]) => [table, rows.map((row) => row.id)]))));
