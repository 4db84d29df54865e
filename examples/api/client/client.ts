// A client of the API. The types in ids.ts keep one entity's ID out of another's place.
import type { Action, EventID, OrderID, ProductID, Status, SubjectID, TenantID, UserID } from "./ids.js";

export type Tenant = { id: TenantID };
export type User = { id: UserID; tenantId: TenantID; name: string; lastOrderId?: OrderID };
export type Product = { id: ProductID; name: string };
export type Order = { id: OrderID; userId: UserID; productId: ProductID; status: Status };
export type AuditEvent = { id: EventID; action: Action; subject: SubjectID };

type Tables = { tenants: Tenant; users: User; products: Product; orders: Order };

export class APIError extends Error {
  constructor(readonly status: number, message: string) {
    super(message);
  }
}

export class Client {
  constructor(private readonly url: string) {}

  createTenant = (id: TenantID) => this.call<Tenant>("POST", "/tenants", { id });
  createUser = (tenantId: TenantID, name: string) => this.call<User>("POST", "/users", { tenantId, name });
  createProduct = (name: string) => this.call<Product>("POST", "/products", { name });
  createOrder = (userId: UserID, productId: ProductID) => this.call<Order>("POST", "/orders", { userId, productId });
  setStatus = (id: OrderID, status: Status) => this.call<Order>("PUT", `/orders/${id}/status`, { status });
  ordersOf = (id: UserID) => this.call<Order[]>("GET", `/users/${id}/orders`);
  history = (id: SubjectID) => this.call<AuditEvent[]>("GET", `/history/${id}`);
  subject = (id: SubjectID) => this.call<User | Product | Order>("GET", `/subjects/${id}`);

  get<Name extends keyof Tables>(table: Name, id: Tables[Name]["id"]) {
    return this.call<Tables[Name]>("GET", `/${table}/${encodeURIComponent(id)}`);
  }

  /** Returns the rows of every page. */
  async list<Name extends keyof Tables>(table: Name, query: { limit?: string; from?: string; before?: string } = {}) {
    const rows: Tables[Name][] = [];
    for (let after: string | undefined = ""; after !== undefined; ) {
      const page: { items: Tables[Name][]; next?: string } = await this.call("GET", `/${table}?${new URLSearchParams({ ...query, after })}`);
      rows.push(...page.items);
      after = page.next;
    }
    return rows;
  }

  async call<Result>(method: string, path: string, body?: object): Promise<Result> {
    const response = await fetch(this.url + path, {
      method,
      headers: { "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
    });
    const result = await response.json();
    if (!response.ok) throw new APIError(response.status, result.error);
    return result;
  }
}
