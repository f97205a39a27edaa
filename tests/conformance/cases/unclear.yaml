- note: a blank row alleges nothing
  file: blank-row.xcprivacy
  text: |
    <?xml version="1.0" encoding="UTF-8"?>
    <!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
    <plist version="1.0">
    <dict>
      <key>NSPrivacyCollectedDataTypes</key>
      <array>
        <dict>
          <key>NSPrivacyCollectedDataType</key>
          <string></string>
          <key>NSPrivacyCollectedDataTypeLinked</key>
          <false/>
          <key>NSPrivacyCollectedDataTypePurposes</key>
          <array>
            <string></string>
          </array>
          <key>NSPrivacyCollectedDataTypeTracking</key>
          <false/>
        </dict>
      </array>
    </dict>
    </plist>
  verdict: limit
  says:
  - is blank (line 8)
  never_says:
  - Sensitive
  - accounts
- note: an invented type alleges nothing
  file: invented-type.xcprivacy
  text: |
    <?xml version="1.0" encoding="UTF-8"?>
    <!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
    <plist version="1.0">
    <dict>
      <key>NSPrivacyCollectedDataTypes</key>
      <array>
        <dict>
          <key>NSPrivacyCollectedDataType</key>
          <string>App Version</string>
          <key>NSPrivacyCollectedDataTypeLinked</key>
          <false/>
          <key>NSPrivacyCollectedDataTypePurposes</key>
          <array>
            <string>NSPrivacyCollectedDataTypePurposeAnalytics</string>
          </array>
          <key>NSPrivacyCollectedDataTypeTracking</key>
          <false/>
        </dict>
      </array>
    </dict>
    </plist>
  verdict: limit
  says:
  - App Version
  never_says:
  - Sensitive
  - accounts
- note: a rule of the user's own fires on it, and says why
  file: invented-type.xcprivacy
  text: |
    <?xml version="1.0" encoding="UTF-8"?>
    <!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
    <plist version="1.0">
    <dict>
      <key>NSPrivacyCollectedDataTypes</key>
      <array>
        <dict>
          <key>NSPrivacyCollectedDataType</key>
          <string>App Version</string>
          <key>NSPrivacyCollectedDataTypeLinked</key>
          <false/>
          <key>NSPrivacyCollectedDataTypePurposes</key>
          <array>
            <string>NSPrivacyCollectedDataTypePurposeAnalytics</string>
          </array>
          <key>NSPrivacyCollectedDataTypeTracking</key>
          <false/>
        </dict>
      </array>
    </dict>
    </plist>
  verdict: block
  rules: block "No health data" if some statement (data in [medical])
  says:
  - could not be ruled out
  - App Version
- note: a display name is read as its type
  file: display-name.xcprivacy
  text: |
    <?xml version="1.0" encoding="UTF-8"?>
    <!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
    <plist version="1.0">
    <dict>
      <key>NSPrivacyCollectedDataTypes</key>
      <array>
        <dict>
          <key>NSPrivacyCollectedDataType</key>
          <string>Other usage data</string>
          <key>NSPrivacyCollectedDataTypeLinked</key>
          <false/>
          <key>NSPrivacyCollectedDataTypePurposes</key>
          <array>
            <string>NSPrivacyCollectedDataTypePurposeAnalytics</string>
          </array>
          <key>NSPrivacyCollectedDataTypeTracking</key>
          <false/>
        </dict>
      </array>
    </dict>
    </plist>
  verdict: accept
- note: a category covers its own definition, and no more
  file: location-category.p3p
  text: |
    P3P: CP="CAO CURa PSAa PSDa OUR IND LOC UNI"
  verdict: accept
  never_says:
  - home
- note: a rule fires on a category that may hold the datum
  file: location-category.p3p
  text: |
    P3P: CP="CAO CURa PSAa PSDa OUR IND LOC UNI"
  verdict: block
  rules: block "No GPS" if some statement (data in [precise_location])
  says:
  - may break
  - location data
- note: and is sure where every member meets it
  file: location-category.p3p
  text: |
    P3P: CP="CAO CURa PSAa PSDa OUR IND LOC UNI"
  verdict: block
  rules: block "No location" if some statement (data in [location])
  says:
  - No location
  never_says:
  - may break
- note: but not where the definition leaves the datum out
  file: location-category.p3p
  text: |
    P3P: CP="CAO CURa PSAa PSDa OUR IND LOC UNI"
  verdict: accept
  rules: block "No rooms" if some statement (data in [indoor_location, password])
- note: linked histories
  file: app_privacy_details.json
  text: |
    [
     {
      "category": "BROWSING_HISTORY",
      "purposes": [
       "THIRD_PARTY_ADVERTISING"
      ],
      "data_protections": [
       "DATA_LINKED_TO_YOU",
       "DATA_USED_TO_TRACK_YOU"
      ]
     },
     {
      "category": "SEARCH_HISTORY",
      "purposes": [
       "THIRD_PARTY_ADVERTISING"
      ],
      "data_protections": [
       "DATA_LINKED_TO_YOU",
       "DATA_USED_TO_TRACK_YOU"
      ]
     },
     {
      "category": "PURCHASE_HISTORY",
      "purposes": [
       "THIRD_PARTY_ADVERTISING"
      ],
      "data_protections": [
       "DATA_LINKED_TO_YOU",
       "DATA_USED_TO_TRACK_YOU"
      ]
     }
    ]
  verdict: block
- note: linked to you is knowing who you are
  file: app_privacy_details.json
  text: |
    [
     {
      "category": "BROWSING_HISTORY",
      "purposes": [
       "THIRD_PARTY_ADVERTISING"
      ],
      "data_protections": [
       "DATA_LINKED_TO_YOU",
       "DATA_USED_TO_TRACK_YOU"
      ]
     },
     {
      "category": "SEARCH_HISTORY",
      "purposes": [
       "THIRD_PARTY_ADVERTISING"
      ],
      "data_protections": [
       "DATA_LINKED_TO_YOU",
       "DATA_USED_TO_TRACK_YOU"
      ]
     },
     {
      "category": "PURCHASE_HISTORY",
      "purposes": [
       "THIRD_PARTY_ADVERTISING"
      ],
      "data_protections": [
       "DATA_LINKED_TO_YOU",
       "DATA_USED_TO_TRACK_YOU"
      ]
     }
    ]
  verdict: block
  rules: block "Not by name" if some statement (data in [identity])
  says:
  - Not by name
- note: a Play form is not asked about tracking, so an ID that it shares for ads may be used for it
  file: data_safety.csv
  text: &shared-for-ads |
    Question ID (machine readable),Response ID (machine readable),Response value
    PSL_DATA_COLLECTION_COLLECTS_PERSONAL_DATA,,true
    PSL_DATA_TYPES_IDENTIFIERS,PSL_DEVICE_ID,true
    PSL_DATA_USAGE_RESPONSES:PSL_DEVICE_ID:PSL_DATA_USAGE_COLLECTION_AND_SHARING,PSL_DATA_USAGE_ONLY_SHARED,true
    PSL_DATA_USAGE_RESPONSES:PSL_DEVICE_ID:DATA_USAGE_SHARING_PURPOSE,PSL_ADVERTISING,true
  rules: block "No tracking" if some statement (purpose in [tracking])
  verdict: block
  says: ["It may break your rule “No tracking”: that depends on tracking, which it does not rule out."]
- note: nor does the preset say that such a form tracks
  file: data_safety.csv
  text: *shared-for-ads
  preset: no-tracking
  verdict: block
  says: [It may break your rule “People are tracked across companies”]
- note: a Play form that shares an ID for analytics alone does not track
  file: data_safety.csv
  text: |
    Question ID (machine readable),Response ID (machine readable),Response value
    PSL_DATA_COLLECTION_COLLECTS_PERSONAL_DATA,,true
    PSL_DATA_TYPES_IDENTIFIERS,PSL_DEVICE_ID,true
    PSL_DATA_USAGE_RESPONSES:PSL_DEVICE_ID:PSL_DATA_USAGE_COLLECTION_AND_SHARING,PSL_DATA_USAGE_ONLY_SHARED,true
    PSL_DATA_USAGE_RESPONSES:PSL_DEVICE_ID:DATA_USAGE_SHARING_PURPOSE,PSL_ANALYTICS,true
  rules: block "No tracking" if some statement (purpose in [tracking])
  verdict: accept
- note: storage for none of the TCF's purposes, such as an opt-out flag, is not told as advertising
  file: storage.json
  text: &no-purposes >
    {"disclosures": [{"identifier": "no_ids", "type": "cookie", "maxAgeSeconds": 31536000, "cookieRefresh": false,
    "domains": ["*"], "purposes": []}]}
  verdict: limit
  says: [the purposes of 'no_ids' are blank]
  never_says: [cross_site_tracking, targeted_advertising]
- note: nor does such storage get past a rule
  file: storage.json
  text: *no-purposes
  rules: block "No ads" if some statement (purpose in [advertising])
  verdict: block
  says: [could not be ruled out]
- note: a doubt about a period is told as one
  file: headers.txt
  text: 'P3P: CP="NOI ADM OUR BUS NAV"'
  rules: block "Not for long" if some statement (retention > 2 years)
  verdict: block
  says: [that depends on how long it keeps data]
- note: a sure harm that can be declined does not make a doubtful block a sure one
  file: policy.yaml
  text: |
    statements:
      - {data: [messages], purposes: [current], recipients: [public], retention: 1 day, choice: opt-in}
      - {data: [content], purposes: [pseudo_decision], recipients: [ours], retention: 1 day}
  verdict: block
  says: ["It may not be worth it, whatever you decline: that depends on what it means by content"]
