# Reviewed exceptions for `policyengine check --baseline`. Each lapses if its declaration goes beyond `reviewed`.
version: 5
exceptions:
  - omission: UNREADABLE
    reason: "On the label as a coarse location"
    sdks: ["Beacon"]
    missing: ["the unknown type 'NSPrivacyCollectedDataTypePostcode', for Analytics, linked to the user, used for tracking"]
