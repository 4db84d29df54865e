version: "2"
sql:
  - engine: postgresql
    schema: schema.sql
    queries: query.sql
    gen:
      go:
        package: sqlc
        out: .
        sql_package: pgx/v5
        omit_sqlc_version: true
        overrides:
          # A typed ID, masked ID or OneOf is named by its alias.
          - column: orders.id
            go_type: github.com/idmint/idmint/ecosystem/recipes/shop.OrderID
          - column: orders.buyer
            go_type: github.com/idmint/idmint/ecosystem/recipes/shop.UserID
          - column: orders.cause
            go_type: github.com/idmint/idmint/ecosystem/recipes/shop.CauseID
          - column: orders.status
            go_type: github.com/idmint/idmint/ecosystem/recipes/shop.Status
          - column: orders.event
            go_type: github.com/idmint/idmint/types.RONUUID
          # A nullable column needs a pointer. Without one, NULL is read as the zero ID
          # and written back as 0.
          - column: orders.coupon
            go_type:
              import: github.com/idmint/idmint/types
              type: Suid
              pointer: true
