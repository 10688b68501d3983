CREATE TABLE IF NOT EXISTS orders (
    id       BIGINT PRIMARY KEY,
    customer VARCHAR(60) NOT NULL,
    product  VARCHAR(20) NOT NULL,
    quantity INTEGER NOT NULL,
    state    VARCHAR(20) NOT NULL,
    billed   BOOLEAN NOT NULL,
    receipt  VARCHAR(40),
    version  BIGINT NOT NULL
);

-- The bank's own books. No key is unique here, so a second charge would show.
CREATE TABLE IF NOT EXISTS bank_charges (
    receipt     VARCHAR(40) PRIMARY KEY,
    reference   VARCHAR(40) NOT NULL,
    description VARCHAR(60) NOT NULL,
    cents       BIGINT NOT NULL,
    charged_at  BIGINT NOT NULL
);

CREATE TABLE IF NOT EXISTS stock (
    product VARCHAR(20) PRIMARY KEY,
    bags    INTEGER NOT NULL
);

INSERT INTO stock
SELECT product, 1000 FROM (SELECT 'HOUSE' AS product UNION SELECT 'ESPRESSO' UNION SELECT 'DECAF') products
WHERE product NOT IN (SELECT product FROM stock);
