schema: [schema.graphql]
exec: { filename: gqlgen.gen.go, package: gqlgen }
skip_mod_tidy: true
omit_complexity: true
omit_gqlgen_version_in_file_notice: true
omit_slice_element_pointers: true
resolvers_always_return_pointers: false
models:
  # A typed ID, masked ID or OneOf is named by its alias.
  OrderID: { model: github.com/idmint/idmint/ecosystem/recipes/shop.OrderID }
  UserID: { model: github.com/idmint/idmint/ecosystem/recipes/shop.UserID }
  CauseID: { model: github.com/idmint/idmint/ecosystem/recipes/shop.CauseID }
  Status: { model: github.com/idmint/idmint/ecosystem/recipes/shop.Status }
  RONUUID: { model: github.com/idmint/idmint/types.RONUUID }
  Suid: { model: github.com/idmint/idmint/types.Suid }
  Order: { model: github.com/idmint/idmint/ecosystem/recipes/shop.Order }
  NewOrder: { model: github.com/idmint/idmint/ecosystem/recipes/shop.Order }
