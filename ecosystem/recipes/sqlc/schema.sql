CREATE TABLE orders (
    id     bigint PRIMARY KEY,
    buyer  bigint NOT NULL,
    status bigint NOT NULL,
    event  uuid   NOT NULL,
    coupon bigint,
    cause  varchar(53) NOT NULL
);
