# Correct what follows against its source, then set `reviewed: true`. Until then it gets at best `limit`.
source: larkspur.md
reviewed: false
terms:
  purposes_that_it_states_elsewhere:
    words: purposes that it states elsewhere
    covers: [analytics, security]
  personal_information:
    words: personal information
    covers: [device_characteristics, email, ip_address, name, photos_videos]
statements:
- data: [name, email]
  purposes: [purposes_that_it_states_elsewhere]
  recipients: [ours]
  retention: stated_purpose
  quotes:
  - 'When you open an account, we collect:'
  - your name and email address
  - We keep your personal information for as long as your account is active.
- data: [photos_videos]
  purposes: [purposes_that_it_states_elsewhere]
  recipients: [ours]
  retention: stated_purpose
  quotes:
  - 'When you open an account, we collect:'
  - the photos of your plants that you upload
  - We keep your personal information for as long as your account is active.
- data: [precise_location]
  purposes: [personalization]
  recipients: [ours]
  retention: stated_purpose
  choice: opt-in
  quotes:
  - With your permission, we collect your precise location to personalize watering reminders.
  - We keep your personal information for as long as your account is active.
- data: [ip_address, device_characteristics]
  purposes: [security, analytics]
  recipients: [ours]
  retention: stated_purpose
  quotes:
  - Our servers record your IP address and browser type.
  - We use this information to prevent fraud and to analyze traffic.
  - We keep your personal information for as long as your account is active.
- data: [email]
  purposes: [marketing_messages]
  recipients: [ours]
  retention: stated_purpose
  choice: opt-out
  quotes:
  - We use your email address to send you our newsletter.
  - You can unsubscribe at any time.
  - We keep your personal information for as long as your account is active.
- data: [personal_information]
  purposes: [admin]
  recipients: [service_providers]
  retention: stated_purpose
  quotes:
  - We share personal information with service providers who operate our servers.
  - We keep your personal information for as long as your account is active.
- data: [personal_information]
  purposes: [legal_actions]
  recipients: [authorities]
  quotes:
  - We share personal information with service providers who operate our servers.
  - We may disclose it when required by law.
remarks:
- kind: denial
  about: [ai_training]
  quote: We do not use your photos to train AI models.
- kind: denial
  about: [company_revenue]
  quote: We do not sell your personal information.
- kind: opt-out
  about: [marketing_messages]
  link: https://larkspur.example/mail
  quote: You can unsubscribe at any time.
- {kind: retention, quote: We keep your personal information for as long as your account is active.}
- kind: unclear
  about: [company_revenue]
  quote: Some states call this selling, for targeted ads.
