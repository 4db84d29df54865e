// Calls the API as a front end would, and prints the IDs that it saw in each table.
import { APIError, Client } from "../client/client.js";
import type { Order, Product, User } from "../client/client.js";
import { isEventID, isOrderID, isProductID, isStatus, isSubjectID, isTenantID, isUserID } from "../client/ids.js";

declare const process: { argv: string[] };

function equal(got: unknown, want: unknown) {
  if (JSON.stringify(got) !== JSON.stringify(want)) throw new Error(`got ${JSON.stringify(got)}, want ${JSON.stringify(want)}`);
}

async function refused(status: number, message: RegExp, request: Promise<unknown>) {
  const error = await request.catch((error: unknown) => error);
  if (!(error instanceof APIError) || error.status !== status || !message.test(error.message)) {
    throw new Error(`got ${error} ${JSON.stringify(error)}, want ${status} ${message}`);
  }
}

const api = new Client(process.argv[2]);
const tenantId = "GrößeWelt";
if (!isTenantID(tenantId)) throw new Error("not a tenant's ID");

const made = { tenants: [await api.createTenant(tenantId)], users: [] as User[], products: [] as Product[], orders: [] as Order[] };
for (let i = 0; i < 5; i++) {
  made.users.push(await api.createUser(tenantId, `user ${i}`));
  made.products.push(await api.createProduct("tea"));
  made.orders.push(await api.createOrder(made.users[0].id, made.products[i].id));
}
const [user, product, order] = [made.users[0].id, made.products[0].id, made.orders[0].id];
made.users[0].lastOrderId = made.orders[4].id;

// Each guard takes what the server sends for its own type, and nothing else.
for (const [i, guard] of [isUserID, isProductID, isOrderID, isStatus].entries()) {
  equal([user, product, order, made.orders[0].status].map((text) => guard(text)), [i === 0, i === 1, i === 2, i === 3]);
}
equal([user, product, order, tenantId].map(isSubjectID), [true, true, true, false]);

// The statuses sort as they are declared.
for (const [i, status] of (["partially_refunded", "paid", "in_review"] as const).entries()) {
  made.orders[i] = await api.setStatus(made.orders[i].id, status);
}
equal((await api.ordersOf(user)).map((row) => row.status), ["open", "open", "in_review", "paid", "partially_refunded"]);

for (const table of ["tenants", "users", "products", "orders"] as const) {
  equal(await api.list(table, { limit: "2" }), made[table]);
  equal(await api.get(table, made[table][0].id), made[table][0]);
}

const millisOf = (row: Product) => Number(BigInt(row.id.slice("prd_".length)) >> 19n) + Date.UTC(1900, 0);
const split = millisOf(made.products[2]);
const at = new Date(split).toISOString();
equal(await api.list("products", { from: at }), made.products.filter((row) => millisOf(row) >= split));
equal(await api.list("products", { before: at }), made.products.filter((row) => millisOf(row) < split));

// One log has the events of three tables, and each leads back to its row.
const events: string[] = [];
for (const row of [...made.users, ...made.products, ...made.orders]) {
  const history = await api.history(row.id);
  const changed = "status" in row && row.status !== "open";
  equal(history.map((event) => event.action), changed ? ["created", "status_changed"] : ["created"]);
  equal(history.every((event) => isEventID(event.id) && event.subject === row.id), true);
  equal(await api.subject(history[0].subject), row);
  events.push(...history.map((event) => event.id));
}

// What the compiler refuses, the server refuses too.
// @ts-expect-error
await refused(400, /^userId: .*must start with "usr_"/, api.createOrder(order, product));
// @ts-expect-error
await refused(400, /^id: .*must start with "ord_"/, api.get("orders", user));
// @ts-expect-error
await refused(400, /^status: .*one of open, in_review, paid, partially_refunded/, api.setStatus(order, "lost"));
// @ts-expect-error
await refused(400, /^id: /, api.history(tenantId));
// @ts-expect-error
await refused(400, /^id: .*it is negative/, api.get("products", "prd_-1"));

for (const [status, message, method, path, body] of [
  [400, /^userId: /, "POST", "/orders", {}],
  [400, /^productId: /, "POST", "/orders", { userId: user, productId: "prd_0" }],
  [400, /^userId: .*must start with "usr_"/, "POST", "/orders", { userId: 1, productId: product }],
  [400, /^status: /, "PUT", `/orders/${order}/status`, {}],
  [400, /^id: invalid Token "acme".*"Acme"/, "GET", "/tenants/acme"],
  [400, /^id: /, "GET", "/products/prd_0"],
  [400, /^id: .*has been changed/, "GET", `/orders/${order.slice(0, -1)}${order.endsWith("0") ? 1 : 0}`],
  [400, /^query: /, "GET", "/users?after=4%5"],
  [400, /^limit: /, "GET", "/users?limit=0"],
  [400, /^from: /, "GET", "/products?from=yesterday"],
  [400, /show no time/, "GET", `/orders?from=${at}`],
  [400, /^id: it is required/, "POST", "/tenants", {}],
  [400, /^id: the server assigns it/, "POST", "/products", { id: product }],
  [404, /no row/, "GET", "/products/prd_1"],
  [409, /taken/, "POST", "/tenants", { id: tenantId }],
  [422, /does not exist/, "POST", "/users", { tenantId: "Nobody" }],
] satisfies [number, RegExp, string, string, object?][]) {
  await refused(status, message, api.call(method, path, body));
}

const idsOf = Object.fromEntries(Object.entries(made).map(([table, rows]) => [table, rows.map((row) => row.id)]));
console.log(JSON.stringify({ ...idsOf, events: events.sort() }));
