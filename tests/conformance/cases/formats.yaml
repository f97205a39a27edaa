- note: a P3P policy that is worth it
  example: p3p/bookshop.xml
  verdict: accept
- note: a P3P policy that is not
  example: p3p/sweepstake.xml
  verdict: block
- note: a compact policy
  file: headers.txt
  text: 'P3P: CP="NOI ADM OUR STP NAV"'
  verdict: accept
- note: an Apple manifest that a preset's rule blocks
  example: app/Pods/AdBeacon/PrivacyInfo.xcprivacy
  verdict: block
  says: [precise location]
- note: App Store details
  example: stores/app_privacy_details.json
  verdict: accept
- note: a TCF disclosure
  example: tcf/profilo-storage.json
  preset: relaxed
  verdict: accept
- note: our own format, which collects nothing
  file: nothing.yaml
  text: "statements: [{data: []}]"
  verdict: accept
- note: XML that is cut short
  file: policy.xml
  text: '<POLICY xmlns="http://www.w3.org/2002/01/P3Pv1"><STATEMENT><DATA-GROUP>'
  verdict: error
  says: [not well-formed]
- note: an identity certificate is an ID, and no password
  file: certificate.xml
  text: |
    <POLICY xmlns="http://www.w3.org/2002/01/P3Pv1" name="p" discuri="https://a.example/privacy">
      <ENTITY><DATA-GROUP><DATA ref="#business.name">A</DATA></DATA-GROUP></ENTITY>
      <ACCESS><nonident/></ACCESS>
      <STATEMENT>
        <PURPOSE><current/></PURPOSE><RECIPIENT><ours/></RECIPIENT><RETENTION><no-retention/></RETENTION>
        <DATA-GROUP><DATA ref="#user.cert"/></DATA-GROUP>
      </STATEMENT>
    </POLICY>
  rules: block "No passwords" if some statement (data in [password])
  verdict: accept
