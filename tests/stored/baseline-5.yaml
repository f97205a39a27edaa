# Reviewed exceptions for `policyengine check --baseline`. Each lapses if its declaration goes beyond `reviewed`.
version: 5
exceptions:
  - declaration: "ad.yaml"
    reason: "Has consent"
    verdict: block
    rules: []
    domains: []
    apis: []
    reviewed:
      - data: [device_id]
        purposes: [tracking]
        recipients: [advertisers]
        on_consent: true
