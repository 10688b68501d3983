semel:
  namespace: shop
  http:
    paths:
      # A browser form. Its handler calls the bank, so it is leased.
      - pattern: /checkout
        form: true
      # Paying needs no key from the client: the order's number is the key.
      - pattern: /api/orders/*/payment
        guarantee: none
      # These only write to the database, so each response commits with its writes.
      - pattern: /api/orders/**
        guarantee: transactional
        require-key: true

spring:
  datasource:
    url: jdbc:sqlite:shop.db?journal_mode=WAL&synchronous=FULL&busy_timeout=10000
  sql.init.mode: always
  mvc.problemdetails.enabled: true
  main.banner-mode: "off"

# The shop has no sign-in, so it listens to this machine alone.
server.address: 127.0.0.1
