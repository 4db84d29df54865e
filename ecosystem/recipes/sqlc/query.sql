-- name: CreateOrder :exec
INSERT INTO orders (id, buyer, status, event, coupon, cause) VALUES ($1, $2, $3, $4, $5, $6);

-- name: GetOrder :one
SELECT * FROM orders WHERE id = $1;

-- name: OrdersWithCoupon :many
SELECT * FROM orders WHERE coupon = $1 ORDER BY id;

-- name: OrdersWithCoupons :many
-- An override belongs to a column, so this array is an []int64 of stored integers.
SELECT * FROM orders WHERE coupon = ANY(@coupons::bigint[]) ORDER BY id;
