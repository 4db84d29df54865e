openapi: 3.0.3
info: { title: Shop, version: 1.0.0 }
paths:
  /orders:
    post:
      operationId: createOrder
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Order" } } }
      responses:
        "200":
          description: The order's ID.
          content: { application/json: { schema: { $ref: "#/components/schemas/OrderID" } } }
    get:
      operationId: findOrders
      parameters:
        - { name: coupon, in: query, schema: { $ref: "#/components/schemas/Coupon" } }
        - name: anyOf
          in: query
          schema: { type: array, items: { $ref: "#/components/schemas/CouponText" } }
      responses:
        "200":
          description: The IDs of the orders with these coupons.
          content: { application/json: { schema: { type: array, items: { $ref: "#/components/schemas/OrderID" } } } }
  /orders/{id}:
    get:
      operationId: getOrder
      parameters:
        - { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/OrderID" } }
      responses:
        "200":
          description: The order.
          content: { application/json: { schema: { $ref: "#/components/schemas/Order" } } }
components:
  schemas:
    OrderID:
      type: string
      x-go-type: shop.OrderID
      x-go-type-import: &shop { path: github.com/idmint/idmint/ecosystem/recipes/shop }
    Coupon:
      type: string
      x-go-type: types.Suid
      x-go-type-import: &types { path: github.com/idmint/idmint/types }
    # In an array or object parameter, a generated client writes an integer ID's stored value.
    CouponText:
      type: string
      x-go-type: adapt.Text[types.Suid]
      x-go-type-import: { path: github.com/idmint/idmint/adapt }
    Order:
      type: object
      required: [buyer, status, event, cause]
      properties:
        buyer: { type: string, x-go-type: shop.UserID, x-go-type-import: *shop }
        status: { type: string, x-go-type: shop.Status, x-go-type-import: *shop }
        event: { type: string, x-go-type: types.RONUUID, x-go-type-import: *types }
        cause: { type: string, x-go-type: shop.CauseID, x-go-type-import: *shop }
        coupon: { $ref: "#/components/schemas/Coupon" }
