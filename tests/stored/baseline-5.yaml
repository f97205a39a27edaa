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
  - declaration: "vendor 1"
    name: "Vendor 1"
    reason: "Under contract"
    verdict: limit
    rules: []
    domains: []
    unreadable: ["77"]
    reviewed:
      - data: [cookie, device_id]
        purposes: ["*"]
        recipients: [ours]
        days: 30
        choice: opt-out
      - data: [cookie, device_id]
        purposes: [ad_measurement]
        recipients: [advertisers]
        days: 30
        choice: opt-out
        flexible: true
      - data: [cookie, device_id]
        purposes: [device_storage]
        recipients: [ours]
        days: 30
        choice: opt-in
