# ANALYST_TOKEN=... PRIVKIT_TOKEN=... privkit serve --config examples/service.yaml
version: 1

policies:               # the first is the default
  default: default
  hipaa: hipaa
  support: policy.yaml  # paths are relative to this file
  numbered: {policy: default, operator: number}

tokens:
  analyst:
    env: ANALYST_TOKEN
    scopes: [stats]
    tables: [purchases]

budgets:
  purchases: {epsilon: 10, delta: 1.0e-6}
  loans: {epsilon: 3}   # for private share jobs

tables:
  purchases:
    path: purchases.csv
    unit: customer
    columns: [region, month, product, amount]
    types: {month: date}
    budget: purchases

limits:
  upload_bytes: 200000000
  result_hours: 1
