# Try it:  semel proxy --config docs/semel.yaml --check
upstream: http://127.0.0.1:3000
listen: 127.0.0.1:8080
store: sqlite:semel.db
credential-headers: [Authorization, X-Auth-Token]

# The first route that matches takes the request.
routes:
  - path: /payments/**
    methods: [POST, PATCH]
    require-key: true
    wait: 5s
    retention: 3d
    fingerprint-headers: [API-Version]
    ignored-members: [/sentAt, /items/*/traceId]
    doubtful-statuses: [500, 502-504]
    resolver: http://127.0.0.1:3000/payment-outcomes

  # These responses hold secrets.
  - path: /accounts/*/api-keys
    store-body: false

  - path: /uploads/**
    upstream: http://127.0.0.1:3001
    upstream-timeout: 5m
    max-request-size: 16MiB

  - path: /webhooks/stripe
    preset: webhook
    key-pointer: /id

  - path: /webhooks/github
    preset: webhook
    key-header: X-GitHub-Delivery
