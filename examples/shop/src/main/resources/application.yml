semel:
  namespace: shop
  # Sooner than the default, so that you need not wait to see a doubt settled.
  sweep-interval: 1s
  http:
    paths:
      # A browser form. It only writes to the database, since the bank is called by durable work.
      - pattern: /checkout
        form: true
        guarantee: transactional
      # Paying needs no key from the client: the order's number is the key.
      - pattern: /api/orders/*/payment
        guarantee: none
      # Each response commits with its writes.
      - pattern: /api/orders/**
        guarantee: transactional
        require-key: true

spring:
  datasource:
    url: jdbc:sqlite:shop.db?journal_mode=WAL&synchronous=FULL&busy_timeout=10000
  sql.init.mode: always
  main.banner-mode: "off"

# The shop has no sign-in, so it listens to this machine alone.
server.address: 127.0.0.1
