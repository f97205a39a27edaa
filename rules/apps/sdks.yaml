# What widely used SDKs collect by default. It stands in only where an SDK's own manifest is not found.
#
# The table is model-labelled. `source` is what was read, and `read` is when; each source was a stored copy, which may
# be older than the maker's current one.
# The names of the packages were not checked against the registries. Most, and all the less familiar, were seen in real
# projects. A mediation adapter is listed with the network whose SDK it brings.
# Answers are `likely` where the source is not in the store's own terms, could be read only in part, or is not the maker.
# An entry with answers for only one store is carried over to the other, where it counts as likely.
# docs/apps.md describes the keys, and how a team adds its own entries.

sdks:
  # Firebase. On Android, most products bring the installations SDK, and with it an identifier.

  - name: Google Analytics for Firebase
    kind: analytics
    cocoapods: [FirebaseAnalytics, GoogleAppMeasurement, Firebase/Analytics*, Firebase/Core]
    frameworks: [FirebaseAnalyticsWithoutAdIdSupport, FirebaseAnalyticsCore, FirebaseAnalyticsSwift]
    repositories: [firebase/firebase-ios-sdk]
    maven: [
      "com.google.firebase:firebase-analytics", "com.google.firebase:firebase-analytics-ktx",
      "com.google.firebase:firebase-core", "com.google.android.gms:play-services-measurement",
      "com.google.android.gms:play-services-measurement-api"]
    pub: [firebase_analytics]
    npm: ["@react-native-firebase/analytics", "@capacitor-firebase/analytics", expo-firebase-analytics]
    usually_linked: true
    apple:
      source: https://support.google.com/analytics/answer/10285841
      read: 2027-01-02
      collects:
        - {data: [DeviceID, CoarseLocation, ProductInteraction], for: [Analytics], certainty: likely}
        - {data: [PurchaseHistory], for: [Analytics], certainty: optional}
    play:
      source: https://support.google.com/analytics/answer/11582702
      read: 2027-01-02
      collects:
        - {data: [DEVICE_ID, APPROX_LOCATION, USER_INTERACTION], for: [ANALYTICS]}
        - {data: [PURCHASE_HISTORY], for: [ANALYTICS], certainty: optional}

  - name: Firebase Crashlytics
    kind: crashes
    cocoapods: [FirebaseCrashlytics, Firebase/Crashlytics]
    repositories: [firebase/firebase-ios-sdk]
    maven: [
      "com.google.firebase:firebase-crashlytics", "com.google.firebase:firebase-crashlytics-ktx",
      "com.google.firebase:firebase-crashlytics-ndk"]
    pub: [firebase_crashlytics]
    npm: ["@react-native-firebase/crashlytics", "@capacitor-firebase/crashlytics"]
    usually_linked: true
    apple:
      source: https://github.com/firebase/firebase-ios-sdk/blob/HEAD/Crashlytics/Resources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [CrashData, OtherDiagnosticData], for: [AppFunctionality]}
    play:
      source: https://firebase.google.com/docs/android/play-data-disclosure
      read: 2027-01-02
      collects:
        - {data: [CRASH_LOGS, PERFORMANCE_DIAGNOSTICS, DEVICE_ID], for: [ANALYTICS]}

  - name: Firebase Authentication
    kind: sign-in
    cocoapods: [FirebaseAuth, Firebase/Auth]
    repositories: [firebase/firebase-ios-sdk]
    maven: [
      "com.google.firebase:firebase-auth", "com.google.firebase:firebase-auth-ktx", "com.firebaseui:firebase-ui-auth"]
    pub: [firebase_auth]
    npm: ["@react-native-firebase/auth", "@capacitor-firebase/authentication"]
    apple:
      source: https://github.com/firebase/firebase-ios-sdk/blob/HEAD/FirebaseAuth/Sources/Resources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [OtherDiagnosticData], for: [Analytics]}
        - {data: [UserID], for: [AppFunctionality], linked: true}
        - {data: [EmailAddress, Name, PhoneNumber], for: [AppFunctionality], linked: true, certainty: optional}
    play:
      source: https://firebase.google.com/docs/android/play-data-disclosure
      read: 2027-01-02
      collects:
        - {data: [USER_ACCOUNT], for: [APP_FUNCTIONALITY, ACCOUNT_MANAGEMENT]}
        - {data: [EMAIL], for: [APP_FUNCTIONALITY, ACCOUNT_MANAGEMENT], certainty: likely}
        - {data: [NAME, PHONE], for: [APP_FUNCTIONALITY, ACCOUNT_MANAGEMENT], certainty: optional}

  - name: Firebase Cloud Messaging
    kind: push
    cocoapods: [FirebaseMessaging, Firebase/Messaging]
    repositories: [firebase/firebase-ios-sdk]
    maven: ["com.google.firebase:firebase-messaging", "com.google.firebase:firebase-messaging-ktx"]
    pub: [firebase_messaging]
    npm: ["@react-native-firebase/messaging", "@capacitor-firebase/messaging"]
    apple:
      source: https://github.com/firebase/firebase-ios-sdk/blob/HEAD/FirebaseMessaging/Sources/Resources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [DeviceID, OtherDiagnosticData], for: [AppFunctionality]}
        - {data: [OtherDataTypes], for: [Analytics]}
    play:
      source: https://firebase.google.com/docs/android/play-data-disclosure
      read: 2027-01-02
      collects:
        - {data: [DEVICE_ID], for: [APP_FUNCTIONALITY]}

  - name: Firebase Installations
    kind: backend
    cocoapods: [FirebaseInstallations, Firebase/Installations]
    repositories: [firebase/firebase-ios-sdk]
    maven: ["com.google.firebase:firebase-installations", "com.google.firebase:firebase-installations-ktx"]
    pub: [firebase_app_installations]
    npm: ["@react-native-firebase/installations"]
    apple:
      source: https://github.com/firebase/firebase-ios-sdk/blob/HEAD/FirebaseInstallations/Source/Library/Resources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [OtherDiagnosticData], for: [Analytics]}
    play:
      source: https://firebase.google.com/docs/android/play-data-disclosure
      read: 2027-01-02
      collects:
        - {data: [DEVICE_ID], for: [APP_FUNCTIONALITY]}

  - name: Firebase Remote Config
    kind: backend
    cocoapods: [FirebaseRemoteConfig, Firebase/RemoteConfig]
    repositories: [firebase/firebase-ios-sdk]
    maven: ["com.google.firebase:firebase-config", "com.google.firebase:firebase-config-ktx"]
    pub: [firebase_remote_config]
    npm: ["@react-native-firebase/remote-config"]
    apple:
      source: https://github.com/firebase/firebase-ios-sdk/blob/HEAD/FirebaseRemoteConfig/Swift/Resources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [OtherDiagnosticData], for: [Analytics]}

  - name: Cloud Firestore
    kind: backend
    cocoapods: [FirebaseFirestore, Firebase/Firestore]
    repositories: [firebase/firebase-ios-sdk]
    maven: ["com.google.firebase:firebase-firestore", "com.google.firebase:firebase-firestore-ktx"]
    pub: [cloud_firestore]
    npm: ["@react-native-firebase/firestore"]
    apple:
      source: https://firebase.google.com/docs/android/play-data-disclosure
      read: 2027-01-02
      collects:
        - {data: [OtherUserContent, UserID], for: [AppFunctionality], linked: true, certainty: optional}
    play:
      source: https://firebase.google.com/docs/android/play-data-disclosure
      read: 2027-01-02
      collects:
        - {data: [USER_GENERATED_CONTENT], for: [APP_FUNCTIONALITY], certainty: likely}
        - {data: [USER_ACCOUNT], for: [APP_FUNCTIONALITY], certainty: optional}

  - name: Cloud Storage for Firebase
    kind: backend
    cocoapods: [FirebaseStorage, Firebase/Storage]
    repositories: [firebase/firebase-ios-sdk]
    maven: ["com.google.firebase:firebase-storage", "com.google.firebase:firebase-storage-ktx"]
    pub: [firebase_storage]
    npm: ["@react-native-firebase/storage"]
    play:
      source: https://firebase.google.com/docs/android/play-data-disclosure
      read: 2027-01-02
      collects:
        - {data: [FILES_AND_DOCS, PHOTOS, USER_ACCOUNT], for: [APP_FUNCTIONALITY], certainty: optional}

  - name: Cloud Functions for Firebase
    kind: backend
    cocoapods: [FirebaseFunctions, Firebase/Functions]
    repositories: [firebase/firebase-ios-sdk]
    maven: ["com.google.firebase:firebase-functions", "com.google.firebase:firebase-functions-ktx"]
    pub: [cloud_functions]
    npm: ["@react-native-firebase/functions"]
    play:
      source: https://firebase.google.com/docs/android/play-data-disclosure
      read: 2027-01-02
      collects:
        - {data: [DEVICE_ID], for: [APP_FUNCTIONALITY]}
        - {data: [USER_ACCOUNT], for: [APP_FUNCTIONALITY], certainty: optional}

  - name: Firebase Performance Monitoring
    kind: analytics
    cocoapods: [FirebasePerformance, Firebase/Performance]
    repositories: [firebase/firebase-ios-sdk]
    maven: ["com.google.firebase:firebase-perf", "com.google.firebase:firebase-perf-ktx"]
    pub: [firebase_performance]
    npm: ["@react-native-firebase/perf"]
    play:
      source: https://firebase.google.com/docs/android/play-data-disclosure
      read: 2027-01-02
      collects:
        - {data: [PERFORMANCE_DIAGNOSTICS, DEVICE_ID], for: [ANALYTICS]}
        - {data: [APPROX_LOCATION], for: [ANALYTICS], certainty: likely}

  - name: Firebase In-App Messaging
    kind: push
    cocoapods: [FirebaseInAppMessaging, Firebase/InAppMessaging]
    frameworks: [FirebaseInAppMessaging-Beta]
    repositories: [firebase/firebase-ios-sdk]
    maven: ["com.google.firebase:firebase-inappmessaging*"]
    pub: [firebase_in_app_messaging]
    npm: ["@react-native-firebase/in-app-messaging"]
    play:
      source: https://firebase.google.com/docs/android/play-data-disclosure
      read: 2027-01-02
      collects:
        - {data: [USER_INTERACTION], for: [ANALYTICS]}
        - {data: [DEVICE_ID], for: [APP_FUNCTIONALITY]}

  - name: Firebase Dynamic Links
    kind: attribution
    cocoapods: [FirebaseDynamicLinks, Firebase/DynamicLinks]
    repositories: [firebase/firebase-ios-sdk]
    maven: ["com.google.firebase:firebase-dynamic-links", "com.google.firebase:firebase-dynamic-links-ktx"]
    pub: [firebase_dynamic_links]
    npm: ["@react-native-firebase/dynamic-links"]
    apple:
      source: https://github.com/firebase/firebase-ios-sdk/blob/5b61940b8fc6/FirebaseDynamicLinks/Sources/Resources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [OtherDataTypes], for: [AppFunctionality]}
    play:
      source: https://firebase.google.com/docs/android/play-data-disclosure
      read: 2027-01-02
      collects:
        - {data: [USER_INTERACTION], for: [APP_FUNCTIONALITY]}

  # Advertising

  - name: Google Mobile Ads
    kind: ads
    cocoapods: [Google-Mobile-Ads-SDK, Firebase/AdMob]
    frameworks: [GoogleMobileAds]
    repositories: [googleads/swift-package-manager-google-mobile-ads]
    maven: [
      "com.google.android.gms:play-services-ads", "com.google.android.gms:play-services-ads-lite",
      "com.google.firebase:firebase-ads", "com.google.android.libraries.ads.mobile.sdk:ads-mobile-sdk",
      "com.applovin.mediation:google-adapter", "com.applovin.mediation:google-ad-manager-adapter",
      "com.unity3d.ads-mediation:admob-adapter"]
    pub: [google_mobile_ads, firebase_admob]
    npm: [react-native-google-mobile-ads, "@capacitor-community/admob", expo-ads-admob]
    apple:
      source: https://developers.google.cn/admob/ios/data-disclosure?hl=en
      read: 2027-01-02
      collects:
        - {data: [DeviceID], for: [ThirdPartyAdvertising, Analytics], linked: true, tracking: true}
        - data: [CoarseLocation, AdvertisingData, ProductInteraction, PerformanceData]
          for: [ThirdPartyAdvertising, Analytics]
        - {data: [CrashData], for: [Analytics]}
    play:
      source: https://developers.google.com/admob/android/privacy/play-data-disclosure
      read: 2027-01-02
      collects:
        - data: [APPROX_LOCATION, USER_INTERACTION, PERFORMANCE_DIAGNOSTICS, DEVICE_ID]
          for: [ADVERTISING, ANALYTICS, FRAUD_PREVENTION_SECURITY]
          shared: true

  - name: Meta Audience Network
    kind: ads
    cocoapods: [FBAudienceNetwork, GoogleMobileAdsMediationFacebook]
    repositories: [facebook/FBAudienceNetwork]
    maven: [
      "com.facebook.android:audience-network-sdk", "com.google.ads.mediation:facebook",
      "com.applovin.mediation:facebook-adapter", "com.unity3d.ads-mediation:facebook-adapter"]
    pub: [facebook_audience_network, gma_mediation_meta]
    npm: [react-native-fbads]
    apple:
      source: https://developers.facebook.com/blog/post/2022/07/18/resources-for-completing-app-store-data-practice-questionnaires-apps-facebook-or-audience-network-sdk
      read: 2027-01-02
      collects:
        - {data: [DeviceID], for: [ThirdPartyAdvertising], linked: true, tracking: true, certainty: likely}
        - {data: [AdvertisingData], for: [ThirdPartyAdvertising], certainty: likely}

  - name: AppLovin
    kind: ads
    cocoapods: [AppLovinSDK, GoogleMobileAdsMediationAppLovin]
    repositories: [AppLovin/AppLovin-MAX-Swift-Package]
    maven: ["com.applovin:applovin-sdk", "com.google.ads.mediation:applovin", "com.unity3d.ads-mediation:applovin-adapter"]
    pub: [applovin_max, gma_mediation_applovin]
    npm: [react-native-applovin-max, cordova-plugin-applovin-max]
    apple:
      source: https://dash.applovin.com/p/how-applovin-shows-you-ads
      read: 2027-01-02
      collects:
        - {data: [DeviceID], for: [ThirdPartyAdvertising], linked: true, tracking: true, certainty: likely}
        - {data: [AdvertisingData, CoarseLocation, ProductInteraction], for: [ThirdPartyAdvertising], certainty: likely}

  - name: Unity Ads
    kind: ads
    cocoapods: [UnityAds, GoogleMobileAdsMediationUnity]
    maven: [
      "com.unity3d.ads:unity-ads", "com.google.ads.mediation:unity", "com.applovin.mediation:unityads-adapter",
      "com.unity3d.ads-mediation:unityads-adapter"]
    pub: [unity_ads_plugin, gma_mediation_unity]
    play:
      source: Privado's table of SDKs (MIT licence, 2022), which cites Unity; the first two are in https://docs.unity.com/ads/GoogleDataSafety.html
      read: 2027-01-02
      collects:
        - data: [APPROX_LOCATION]
          for: [ADVERTISING, ANALYTICS, APP_FUNCTIONALITY, FRAUD_PREVENTION_SECURITY]
          shared: true
        - {data: [USER_ACCOUNT], for: [APP_FUNCTIONALITY], shared: true}
        - {data: [DEVICE_ID], for: [ADVERTISING, ANALYTICS, APP_FUNCTIONALITY], shared: true, certainty: likely}
        - {data: [USER_INTERACTION], for: [ADVERTISING, ANALYTICS], shared: true, certainty: likely}
        - {data: [PERFORMANCE_DIAGNOSTICS], for: [APP_FUNCTIONALITY, ANALYTICS], shared: true, certainty: likely}
        - {data: [PURCHASE_HISTORY], for: [ADVERTISING, ANALYTICS], shared: true, certainty: optional}

  - name: ironSource
    kind: ads
    cocoapods: [IronSourceSDK, GoogleMobileAdsMediationIronSource]
    frameworks: [IronSource]
    repositories: [ironsource-mobile/LevelPlay-Swift-Package]
    maven: [
      "com.ironsource.sdk:mediationsdk", "com.unity3d.ads-mediation:mediation-sdk",
      "com.google.ads.mediation:ironsource", "com.applovin.mediation:ironsource-adapter"]
    pub: [ironsource_mediation, unity_levelplay_mediation]
    npm: [ironsource-mediation]
    play:
      source: Privado's table of SDKs (MIT licence, 2022), which cites ironSource
      read: 2027-01-02
      collects:
        - data: [DEVICE_ID, APPROX_LOCATION, OTHER_APP_ACTIVITY]
          for: [ADVERTISING, ANALYTICS, FRAUD_PREVENTION_SECURITY]
          shared: true
          certainty: likely
        - {data: [PERFORMANCE_DIAGNOSTICS], for: [ADVERTISING, ANALYTICS, FRAUD_PREVENTION_SECURITY], certainty: likely}

  - name: Liftoff Monetize (Vungle)
    kind: ads
    cocoapods: [VungleAds, VungleSDK-iOS, GoogleMobileAdsMediationVungle]
    frameworks: [VungleAdsSDK]
    repositories: [Vungle/VungleAdsSDK-SwiftPackageManager]
    maven: [
      "com.vungle:vungle-ads", "com.vungle:publisher-sdk-android", "com.google.ads.mediation:vungle",
      "com.applovin.mediation:vungle-adapter", "com.unity3d.ads-mediation:vungle-adapter"]
    pub: [gma_mediation_liftoffmonetize]
    apple:
      source: https://support.vungle.com/hc/en-us/articles/360048572411
      read: 2027-01-02
      collects:
        - {data: [CoarseLocation, DeviceID], for: [ThirdPartyAdvertising, Analytics], tracking: true}
    play:
      source: https://support.vungle.com/hc/en-us/articles/18092176310043
      read: 2027-01-02
      collects:
        - {data: [DEVICE_ID, PERFORMANCE_DIAGNOSTICS], for: [ADVERTISING], shared: true}
        - {data: [USER_INTERACTION], for: [ANALYTICS], shared: true}
        - {data: [CRASH_LOGS], for: [ANALYTICS]}

  - name: Chartboost Mediation
    kind: ads
    cocoapods: [ChartboostMediationSDK]
    repositories: [ChartBoost/chartboost-mediation-ios-sdk]
    maven: ["com.chartboost:chartboost-mediation-sdk"]
    apple:
      source: https://github.com/ChartBoost/chartboost-mediation-ios-sdk/blob/HEAD/PrivacyInfo.xcprivacy
      read: 2027-01-02
      domains: [tracking.auction.mediation-sdk.chartboost.com]
      collects:
        - data: [AdvertisingData, OtherDataTypes, ProductInteraction]
          for: [Analytics, AppFunctionality, ThirdPartyAdvertising]
          linked: true
        - {data: [CoarseLocation], for: [Analytics, ThirdPartyAdvertising], linked: true}
        - {data: [CustomerSupport], for: [AppFunctionality]}
        - data: [DeviceID, UserID]
          for: [Analytics, AppFunctionality, ThirdPartyAdvertising]
          linked: true
          tracking: true

  - name: Criteo Publisher
    kind: ads
    cocoapods: [CriteoPublisherSdk]
    repositories: [criteo/ios-publisher-sdk]
    maven: ["com.criteo.publisher:criteo-publisher-sdk"]
    apple:
      source: https://github.com/criteo/ios-publisher-sdk/blob/HEAD/CriteoPublisherSdk/Sources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      domains: [www.criteo.com, bidder.criteo.com, gum.criteo.com]
      collects:
        - data: [EmailAddress, DeviceID, ProductInteraction, AdvertisingData]
          for: [ThirdPartyAdvertising]
          linked: true
          tracking: true
        - {data: [CrashData, PerformanceData], for: [Analytics, AppFunctionality]}

  - name: Verve HyBid
    kind: ads
    cocoapods: [HyBid]
    repositories: [pubnative/pubnative-hybid-ios-sdk]
    maven: ["net.pubnative:hybid.sdk", "com.applovin.mediation:verve-adapter", "com.unity3d.ads-mediation:verve-adapter"]
    apple:
      source: https://github.com/pubnative/pubnative-hybid-ios-sdk/blob/HEAD/PubnativeLite/PubnativeLite/PrivacyInfo.xcprivacy
      read: 2027-01-02
      domains: [server.pubnative.net]
      collects:
        - data: [DeviceID, AdvertisingData, CoarseLocation]
          for: [Analytics, DeveloperAdvertising, ThirdPartyAdvertising]
          linked: true
          tracking: true

  - name: Xandr (AppNexus)
    kind: ads
    cocoapods: [AppNexusSDK]
    repositories: [appnexus/mobile-sdk-ios]
    maven: ["com.appnexus.opensdk:appnexus-sdk"]
    apple:
      source: https://github.com/appnexus/mobile-sdk-ios/blob/HEAD/sdk/sourcefiles/Resources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [AdvertisingData], for: [Analytics, ThirdPartyAdvertising], tracking: true}
        - {data: [DeviceID], for: [ThirdPartyAdvertising], tracking: true}

  - name: Cauly
    kind: ads
    cocoapods: [CaulySDK]
    repositories: [cauly/iOS-SDK]
    maven: ["com.fsn.cauly:cauly-sdk"]
    apple:
      source: https://github.com/cauly/iOS-SDK/blob/HEAD/Cauly3.1/CaulyLib/CaulySDK.xcframework/ios-arm64/CaulySDK.framework/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [OtherDiagnosticData, CrashData], for: [ThirdPartyAdvertising]}
        - data: [OtherUsageData, AdvertisingData, ProductInteraction, DeviceID]
          for: [ThirdPartyAdvertising]
          tracking: true

  - name: InMobi
    kind: ads
    cocoapods: [InMobiSDK, GoogleMobileAdsMediationInMobi]
    maven: [
      "com.inmobi.monetization:inmobi-ads*", "com.google.ads.mediation:inmobi",
      "com.applovin.mediation:inmobi-adapter", "com.unity3d.ads-mediation:inmobi-adapter"]
    pub: [gma_mediation_inmobi]
    apple:
      source: https://advertising.inmobi.com/ad-opt-out
      read: 2027-01-02
      collects:
        - {data: [DeviceID], for: [ThirdPartyAdvertising], linked: true, tracking: true, certainty: likely}
        - {data: [AdvertisingData, CoarseLocation, ProductInteraction], for: [ThirdPartyAdvertising], certainty: likely}
        - {data: [PreciseLocation], for: [ThirdPartyAdvertising], certainty: optional}

  - name: Mintegral
    kind: ads
    cocoapods: [MintegralAdSDK, GoogleMobileAdsMediationMintegral]
    repositories: [Mintegral-official/MintegralAdSDK-Swift-Package]
    maven: [
      "com.mbridge.msdk.oversea:*", "com.google.ads.mediation:mintegral", "com.applovin.mediation:mintegral-adapter",
      "com.unity3d.ads-mediation:mintegral-adapter"]
    pub: [gma_mediation_mintegral]
    apple:
      source: https://www.mintegral.com/kr/about_mintegral_ads/
      read: 2027-01-02
      collects:
        - {data: [DeviceID], for: [ThirdPartyAdvertising], linked: true, tracking: true, certainty: likely}
        - {data: [AdvertisingData, CoarseLocation, CrashData], for: [ThirdPartyAdvertising], certainty: likely}

  # The manifest that Pangle ships declares no data at all. Where that is installed, it replaces this entry.
  - name: Pangle
    kind: ads
    cocoapods: [Ads-Global, GoogleMobileAdsMediationPangle]
    frameworks: [PAGAdSDK]
    repositories: [bytedance/AdsGlobalPackage]
    maven: [
      "com.pangle.global:pag-sdk*", "com.pangle.global:ads-sdk", "com.google.ads.mediation:pangle",
      "com.applovin.mediation:bytedance-adapter", "com.unity3d.ads-mediation:pangle-adapter"]
    pub: [gma_mediation_pangle]
    apple:
      source: Its maker's entry in the TCF's vendor list (vendor 986, version 146)
      read: 2027-01-02
      collects:
        - {data: [DeviceID], for: [ThirdPartyAdvertising], linked: true, tracking: true, certainty: likely}
        - {data: [AdvertisingData, CoarseLocation, ProductInteraction], for: [ThirdPartyAdvertising], certainty: likely}

  - name: Yandex Mobile Ads
    kind: ads
    cocoapods: [YandexMobileAds, YandexMobileAdsMediation]
    repositories: [yandexmobile/yandex-ads-sdk-ios]
    maven: ["com.yandex.android:mobileads", "com.applovin.mediation:yandex-adapter"]
    pub: [yandex_mobileads]
    apple:
      source: https://github.com/yandexmobile/yandex-ads-sdk-ios/blob/d28284012a04/Sources/YandexMobileAdsTarget/Resources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [DeviceID, AdvertisingData], for: [ThirdPartyAdvertising]}

  # Attribution

  - name: AppsFlyer
    kind: attribution
    cocoapods: [AppsFlyerFramework]
    frameworks: [AppsFlyerLib]
    repositories: [
      AppsFlyerSDK/AppsFlyerFramework, AppsFlyerSDK/AppsFlyerFramework-Static, AppsFlyerSDK/AppsFlyerFramework-Dynamic]
    maven: ["com.appsflyer:af-android-sdk"]
    pub: [appsflyer_sdk]
    npm: [react-native-appsflyer, appsflyer-capacitor-plugin]
    apple:
      source: https://github.com/AppsFlyerSDK/AppsFlyerFramework/blob/HEAD/Resources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      domains: [
        att-attr.whappsflyer.com, att-attr.appsflyer-cn.com, att-attr.hevents.appsflyer-cn.com,
        att-launches.whappsflyer.com, att-launches.appsflyer-cn.com, att-launches.hevents.appsflyer-cn.com,
        att-conversions.hevents.appsflyer-cn.com, att-conversions.appsflyer-cn.com, att-conversions.whappsflyer.com,
        att-dlsdk.hevents.appsflyer-cn.com, att-dlsdk.appsflyer-cn.com, att-dlsdk.whappsflyer.com,
        att-dlsdk.appsflyersdk.com, att-conversions.appsflyersdk.com, att-launches.appsflyersdk.com,
        att-attr.appsflyersdk.com]
      collects:
        - {data: [DeviceID], for: [ThirdPartyAdvertising], linked: true, tracking: true}
        - {data: [ProductInteraction], for: [Analytics]}

  - name: Adjust
    kind: attribution
    cocoapods: [Adjust]
    frameworks: [AdjustSdk]
    repositories: [adjust/ios_sdk]
    maven: ["com.adjust.sdk:adjust-android"]
    pub: [adjust_sdk]
    npm: [react-native-adjust]
    apple:
      source: https://github.com/adjust/ios_sdk/blob/HEAD/Adjust/PrivacyInfo.xcprivacy
      read: 2027-01-02
      domains: [
        consent.adjust.com, consent.adjust.io, consent.adjust.net.in, consent.adjust.world, consent.adjust.cn,
        consent.eu.adjust.com, consent.tr.adjust.com, consent.us.adjust.com]
      collects:
        - {data: [DeviceID], for: [Analytics, ThirdPartyAdvertising], linked: true, tracking: true}
        - {data: [ProductInteraction], for: [Analytics]}

  - name: Branch
    kind: attribution
    cocoapods: [BranchSDK, Branch]
    repositories: [BranchMetrics/ios-branch-deep-linking-attribution, BranchMetrics/ios-branch-sdk-spm]
    maven: ["io.branch.sdk.android:library"]
    pub: [flutter_branch_sdk]
    npm: [react-native-branch]
    apple:
      source: https://github.com/BranchMetrics/ios-branch-deep-linking-attribution/blob/HEAD/Framework/PrivacyInfo.xcprivacy
      read: 2027-01-02
      domains: [api-safetrack.branch.io, api-safetrack-eu.branch.io]
      collects:
        - data: [DeviceID]
          for: [Analytics, DeveloperAdvertising, ThirdPartyAdvertising]
          linked: true
          tracking: true
        - {data: [PerformanceData, OtherDataTypes], for: [AppFunctionality]}

  - name: Singular
    kind: attribution
    cocoapods: [Singular-SDK]
    frameworks: [Singular]
    repositories: [singular-labs/Singular-iOS-SDK]
    maven: ["com.singular.sdk:singular_sdk"]
    pub: [singular_flutter_sdk]
    npm: [singular-react-native]
    apple:
      source: https://github.com/singular-labs/Singular-iOS-SDK/blob/HEAD/Singular.xcframework/ios-arm64/Singular.framework/PrivacyInfo.xcprivacy
      read: 2027-01-02
      domains: [safetrack.singular.net]
      collects:
        - data: [DeviceID]
          for: [Analytics, DeveloperAdvertising, ThirdPartyAdvertising]
          linked: true
          tracking: true

  - name: Tenjin
    kind: attribution
    cocoapods: [TenjinSDK]
    repositories: [tenjin/tenjin-ios-sdk, tenjin/tenjin-ios-spm]
    maven: ["com.tenjin:android-sdk"]
    pub: [tenjin_plugin]
    npm: [react-native-tenjin]
    apple:
      source: https://github.com/tenjin/tenjin-ios-sdk/blob/HEAD/TenjinSDK.xcframework/ios-arm64/TenjinSDK.framework/PrivacyInfo.xcprivacy
      read: 2027-01-02
      domains: [track.tenjin.com]
      collects:
        - {data: [AdvertisingData, DeviceID], for: [Analytics, AppFunctionality], linked: true}

  - name: MyTracker
    kind: attribution
    cocoapods: [myTrackerSDK]
    repositories: [myTrackerSDK/mytracker-ios-spm]
    maven: ["com.my.tracker:mytracker-sdk"]
    pub: [mytracker_sdk]
    apple:
      source: https://github.com/myTrackerSDK/mytracker-ios-spm/blob/HEAD/Binary/MyTrackerSDK.xcframework/ios-arm64/MyTrackerSDK.framework/PrivacyInfo.xcprivacy
      read: 2027-01-02
      domains: [consent.tracker-api.my.com]
      collects:
        - {data: [DeviceID, ProductInteraction, PurchaseHistory], for: [Analytics], linked: true, tracking: true}

  - name: Airbridge
    kind: attribution
    cocoapods: [airbridge-ios-sdk, AirBridge]
    repositories: [ab180/airbridge-ios-sdk-deployment]
    maven: ["io.airbridge:sdk-android"]
    pub: [airbridge_flutter_sdk]
    npm: [airbridge-react-native-sdk]
    play:
      source: https://help.airbridge.io/zh/guides/prepare-app-store-review
      read: 2027-01-02
      collects:
        - {data: [USER_INTERACTION, CRASH_LOGS, DEVICE_ID], for: [ANALYTICS], certainty: likely}

  - name: Button Merchant
    kind: attribution
    cocoapods: [ButtonMerchant]
    repositories: [button/button-merchant-ios]
    maven: ["com.usebutton.merchant:button-merchant"]
    apple:
      source: https://github.com/button/button-merchant-ios/blob/HEAD/Source/Resources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [UserID, ProductInteraction], for: [AppFunctionality], linked: true}

  - name: Facebook App Events
    kind: attribution
    cocoapods: [FBSDKCoreKit]
    frameworks: [FacebookCore]
    repositories: [facebook/facebook-ios-sdk, facebook/facebook-objc-sdk]
    maven: ["com.facebook.android:facebook-core", "com.facebook.android:facebook-android-sdk"]
    pub: [facebook_app_events]
    npm: [react-native-fbsdk-next, react-native-fbsdk]
    usually_linked: true
    apple:
      source: https://github.com/facebook/facebook-ios-sdk/blob/3183c7eca8d7/FBSDKCoreKit/FBSDKCoreKit/PrivacyInfo.xcprivacy
      read: 2027-01-02
      domains: [ep1.facebook.com]
      collects:
        - {data: [DeviceID], for: [ThirdPartyAdvertising, AppFunctionality], linked: true, tracking: true}
        - {data: [CrashData], for: [AppFunctionality]}

  # Sign-in

  - name: Facebook Login
    kind: sign-in
    cocoapods: [FBSDKLoginKit]
    frameworks: [FacebookLogin]
    repositories: [facebook/facebook-ios-sdk, facebook/facebook-objc-sdk]
    maven: ["com.facebook.android:facebook-login", "com.facebook.android:facebook-android-sdk"]
    pub: [flutter_facebook_auth, flutter_login_facebook]
    npm: [react-native-fbsdk-next, react-native-fbsdk, "@capacitor-community/facebook-login"]
    apple:
      source: https://github.com/facebook/facebook-ios-sdk/blob/733b848a36a7/FBSDKLoginKit/FBSDKLoginKit/PrivacyInfo.xcprivacy
      read: 2027-01-02
      domains: [ep1.facebook.com]
      collects:
        - {data: [DeviceID], for: [ThirdPartyAdvertising, AppFunctionality], linked: true, tracking: true}
        - data: [UserID]
          for: [ThirdPartyAdvertising, AppFunctionality, ProductPersonalization]
          linked: true
          tracking: true
        - data: [ProductInteraction]
          for: [ThirdPartyAdvertising, AppFunctionality, ProductPersonalization, Analytics]
          linked: true
          tracking: true
        - {data: [CrashData], for: [AppFunctionality]}
        - {data: [OtherDataTypes], for: [Analytics]}
    play:
      source: Privado's table of SDKs (MIT licence, 2022), which cites Meta
      read: 2027-01-02
      collects:
        - {data: [USER_ACCOUNT, DEVICE_ID], for: [APP_FUNCTIONALITY], shared: true, certainty: likely}

  - name: Google Sign-In
    kind: sign-in
    cocoapods: [GoogleSignIn]
    frameworks: [GoogleSignInSwift]
    repositories: [google/GoogleSignIn-iOS]
    maven: ["com.google.android.gms:play-services-auth", "com.google.android.libraries.identity.googleid:googleid"]
    pub: [google_sign_in]
    npm: ["@react-native-google-signin/google-signin"]
    apple:
      source: https://github.com/google/GoogleSignIn-iOS/blob/HEAD/GoogleSignIn/Sources/Resources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [Name, EmailAddress, PhoneNumber, CoarseLocation], for: [AppFunctionality], linked: true}
        - {data: [OtherDataTypes, UserID], for: [Analytics, AppFunctionality], linked: true}
        - {data: [DeviceID, OtherUsageData], for: [Analytics], linked: true}
    play:
      source: https://github.com/google/GoogleSignIn-iOS/blob/HEAD/GoogleSignIn/Sources/Resources/PrivacyInfo.xcprivacy, of which only the account's details are taken to hold on Android
      read: 2027-01-02
      collects:
        - {data: [USER_ACCOUNT, EMAIL, NAME], for: [ACCOUNT_MANAGEMENT], certainty: likely}

  # Analytics

  - name: Amplitude
    kind: analytics
    cocoapods: [Amplitude, AmplitudeSwift]
    repositories: [amplitude/Amplitude-iOS, amplitude/Amplitude-Swift]
    maven: ["com.amplitude:android-sdk", "com.amplitude:analytics-android"]
    pub: [amplitude_flutter]
    npm: ["@amplitude/analytics-react-native", "@amplitude/react-native"]
    apple:
      source: https://github.com/amplitude/Amplitude-iOS/blob/HEAD/Sources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [ProductInteraction, DeviceID, CoarseLocation], for: [Analytics], linked: true}

  - name: Mixpanel
    kind: analytics
    cocoapods: [Mixpanel-swift, Mixpanel]
    repositories: [mixpanel/mixpanel-swift, mixpanel/mixpanel-iphone]
    maven: ["com.mixpanel.android:mixpanel-android"]
    pub: [mixpanel_flutter]
    npm: [mixpanel-react-native]
    play:
      source: Privado's table of SDKs (MIT licence, 2022), which cites https://mixpanel.com/legal/app-store-privacy-details/
      read: 2027-01-02
      collects:
        - {data: [APPROX_LOCATION, DEVICE_ID, USER_INTERACTION], for: [ANALYTICS], certainty: likely}
        - {data: [USER_ACCOUNT], for: [ANALYTICS], certainty: optional}

  - name: Flurry
    kind: analytics
    cocoapods: [Flurry-iOS-SDK]
    frameworks: [Flurry]
    repositories: [flurry/FlurrySwiftPackage]
    maven: ["com.flurry.android:analytics"]
    pub: [flutter_flurry_sdk]
    npm: [react-native-flurry-sdk]
    play:
      source: Privado's table of SDKs (MIT licence, 2022), which cites Flurry
      read: 2027-01-02
      collects:
        - {data: [DEVICE_ID, USER_INTERACTION, OTHER_APP_ACTIVITY], for: [ANALYTICS], certainty: likely}

  - name: Segment
    kind: analytics
    cocoapods: [Analytics]
    frameworks: [Segment]
    repositories: [segmentio/analytics-swift, segmentio/analytics-ios]
    maven: ["com.segment.analytics.kotlin:android", "com.segment.analytics.android:analytics"]
    pub: [segment_analytics]
    npm: ["@segment/analytics-react-native"]
    apple:
      source: https://github.com/segmentio/analytics-swift/blob/HEAD/Sources/Segment/Resources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [DeviceID], for: [Analytics], linked: true, certainty: likely}
        - {data: [AdvertisingData], for: [DeveloperAdvertising]}

  - name: PostHog
    kind: analytics
    cocoapods: [PostHog]
    repositories: [PostHog/posthog-ios]
    maven: ["com.posthog:posthog-android"]
    pub: [posthog_flutter]
    npm: [posthog-react-native]
    apple:
      source: https://github.com/PostHog/posthog-ios/blob/HEAD/PostHog/Resources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [ProductInteraction, OtherUsageData], for: [Analytics]}

  - name: mParticle
    kind: analytics
    cocoapods: [mParticle-Apple-SDK]
    frameworks: [mParticle_Apple_SDK]
    repositories: [mParticle/mparticle-apple-sdk]
    maven: ["com.mparticle:android-core"]
    pub: [mparticle_flutter_sdk]
    npm: [react-native-mparticle]
    apple:
      source: https://github.com/mParticle/mparticle-apple-sdk/blob/HEAD/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [CrashData, AdvertisingData, ProductInteraction, DeviceID, UserID], for: [Analytics], linked: true}

  - name: Snowplow
    kind: analytics
    cocoapods: [SnowplowTracker]
    repositories: [snowplow/snowplow-ios-tracker, snowplow/snowplow-objc-tracker]
    maven: ["com.snowplowanalytics:snowplow-android-tracker"]
    pub: [snowplow_tracker]
    npm: ["@snowplow/react-native-tracker"]
    apple:
      source: https://github.com/snowplow/snowplow-ios-tracker/blob/HEAD/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [PreciseLocation], for: [Analytics]}
        - {data: [UserID, DeviceID, ProductInteraction], for: [Analytics], linked: true}
        - {data: [CrashData, OtherDiagnosticData], for: [AppFunctionality], linked: true}

  - name: Countly
    kind: analytics
    cocoapods: [Countly]
    repositories: [Countly/countly-sdk-ios]
    maven: ["ly.count.android:sdk"]
    pub: [countly_flutter]
    npm: [countly-sdk-react-native-bridge]
    apple:
      source: https://github.com/Countly/countly-sdk-ios/blob/HEAD/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [PerformanceData, CrashData], for: [Analytics]}
        - {data: [DeviceID], for: [Analytics], linked: true}

  - name: GameAnalytics
    kind: analytics
    cocoapods: [GA-SDK-IOS]
    frameworks: [GameAnalytics]
    repositories: [GameAnalytics/GA-SDK-IOS]
    maven: ["com.gameanalytics.sdk:gameanalytics-android"]
    pub: [gameanalytics_sdk]
    apple:
      source: https://github.com/GameAnalytics/GA-SDK-IOS/blob/HEAD/GameAnalytics.xcframework/ios-arm64/GameAnalytics.framework/PrivacyInfo.xcprivacy
      read: 2027-01-02
      domains: [tracking.gameanalytics.com]
      collects:
        - data: [PerformanceData, GameplayContent, OtherDiagnosticData, CrashData, ProductInteraction, AdvertisingData, UserID, DeviceID]
          for: [Analytics, AppFunctionality]
          linked: true

  - name: AppMetrica
    kind: analytics
    cocoapods: [AppMetricaCore, AppMetricaAnalytics, YandexMobileMetrica]
    repositories: [appmetrica/appmetrica-sdk-ios]
    maven: ["io.appmetrica.analytics:analytics", "com.yandex.android:mobmetricalib"]
    pub: [appmetrica_plugin]
    npm: ["@appmetrica/react-native-analytics"]
    apple:
      source: https://github.com/appmetrica/appmetrica-sdk-ios/blob/9daaf09fda74/AppMetricaCore/Sources/Resources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [CoarseLocation, ProductInteraction, PurchaseHistory], for: [Analytics]}
        - {data: [OtherDataTypes], for: [Analytics, AppFunctionality]}

  - name: Datadog RUM
    kind: analytics
    cocoapods: [DatadogRUM]
    repositories: [DataDog/dd-sdk-ios]
    maven: ["com.datadoghq:dd-sdk-android-rum"]
    pub: [datadog_flutter_plugin]
    npm: ["@datadog/mobile-react-native"]
    apple:
      source: https://github.com/DataDog/dd-sdk-ios/blob/6e5f79f742fc/DatadogRUM/Resources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [ProductInteraction], for: [AppFunctionality]}

  - name: Constructor
    kind: analytics
    cocoapods: [ConstructorAutocomplete]
    repositories: [Constructor-io/constructorio-client-swift]
    apple:
      source: https://github.com/Constructor-io/constructorio-client-swift/blob/HEAD/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [UserID, SearchHistory, PurchaseHistory], for: [Analytics, ProductPersonalization]}

  # Crashes and support

  - name: Sentry
    kind: crashes
    cocoapods: [Sentry]
    repositories: [getsentry/sentry-cocoa]
    maven: ["io.sentry:sentry-android", "io.sentry:sentry-android-core"]
    pub: [sentry_flutter]
    npm: ["@sentry/react-native", "@sentry/capacitor", sentry-expo]
    apple:
      source: https://github.com/Hammerspoon/hammerspoon/blob/cf45b2de780c/Pods/Sentry/Sources/Resources/PrivacyInfo.xcprivacy, a copy of Sentry's own
      read: 2027-01-02
      collects:
        - {data: [CrashData, PerformanceData, OtherDiagnosticData], for: [AppFunctionality]}

  - name: Bugsnag
    kind: crashes
    cocoapods: [Bugsnag]
    repositories: [bugsnag/bugsnag-cocoa]
    maven: ["com.bugsnag:bugsnag-android", "com.bugsnag:bugsnag-android-core"]
    pub: [bugsnag_flutter]
    npm: ["@bugsnag/react-native", "@bugsnag/expo"]
    apple:
      source: https://github.com/bugsnag/bugsnag-cocoa/blob/HEAD/Bugsnag/resources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [UserID, DeviceID, ProductInteraction, CrashData, OtherDataTypes], for: [AppFunctionality]}

  - name: App Center
    kind: crashes
    cocoapods: [AppCenter]
    frameworks: [AppCenterCrashes, AppCenterAnalytics]
    repositories: [microsoft/appcenter-sdk-apple]
    maven: ["com.microsoft.appcenter:appcenter-crashes", "com.microsoft.appcenter:appcenter-analytics"]
    npm: [appcenter-crashes, appcenter-analytics]
    apple:
      source: https://github.com/microsoft/appcenter-sdk-apple/blob/6a5a3147bba9/AppCenterCrashes/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [DeviceID, CrashData, PerformanceData, OtherDiagnosticData], for: [AppFunctionality]}
        - {data: [UserID, PhotosorVideos], for: [AppFunctionality], certainty: optional}

  - name: Gleap
    kind: support
    cocoapods: [Gleap]
    repositories: [GleapSDK/Gleap-iOS-SDK]
    maven: ["io.gleap:gleap-android-sdk"]
    pub: [gleap_sdk]
    npm: [react-native-gleapsdk]
    apple:
      source: https://github.com/GleapSDK/Gleap-iOS-SDK/blob/HEAD/Sources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [CrashData, PerformanceData, OtherDiagnosticData], for: [AppFunctionality]}

  - name: Intercom
    kind: support
    cocoapods: [Intercom]
    repositories: [intercom/intercom-ios, intercom/intercom-ios-sp]
    maven: ["io.intercom.android:intercom-sdk", "io.intercom.android:intercom-sdk-base"]
    pub: [intercom_flutter]
    npm: ["@intercom/intercom-react-native"]
    apple:
      source: https://github.com/intercom/intercom-ios/blob/4e77a6adc89d/Intercom.xcframework/ios-arm64/Intercom.framework/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [UserID, EmailAddress, PhotosorVideos], for: [AppFunctionality], linked: true}

  # Push and messages

  - name: OneSignal
    kind: push
    cocoapods: [OneSignalXCFramework, OneSignal]
    frameworks: [OneSignalFramework]
    repositories: [OneSignal/OneSignal-iOS-SDK, OneSignal/OneSignal-XCFramework]
    maven: ["com.onesignal:OneSignal"]
    pub: [onesignal_flutter]
    npm: [react-native-onesignal, onesignal-cordova-plugin]
    apple:
      source: https://github.com/OneSignal/OneSignal-iOS-SDK/blob/de18a724b72f/iOS_SDK/OneSignalSDK/OneSignal_XCFramework/OneSignalFramework.xcframework/ios-arm64/OneSignalFramework.framework/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [UserID], for: [AppFunctionality]}
        - {data: [ProductInteraction, PurchaseHistory], for: [Analytics]}

  - name: Braze
    kind: push
    cocoapods: [BrazeKit, Appboy-iOS-SDK]
    frameworks: [Appboy_iOS_SDK]
    repositories: [braze-inc/braze-swift-sdk, appboy/appboy-ios-sdk]
    maven: ["com.braze:android-sdk-ui", "com.braze:android-sdk-base", "com.appboy:android-sdk-ui"]
    pub: [braze_plugin]
    npm: ["@braze/react-native-sdk"]
    usually_linked: true
    apple:
      source: https://github.com/braze-inc/braze-swift-sdk/blob/HEAD/Sources/BrazeKitResources/Resources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - data: [UserID, DeviceID, ProductInteraction]
          for: [Analytics, AppFunctionality, ProductPersonalization]
          linked: true

  - name: Braze Location
    kind: maps
    cocoapods: [BrazeLocation]
    repositories: [braze-inc/braze-swift-sdk]
    maven: ["com.braze:android-sdk-location"]
    apple:
      source: https://github.com/braze-inc/braze-swift-sdk/blob/HEAD/Sources/BrazeLocationResources/Resources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [PreciseLocation, CoarseLocation], for: [Analytics, ProductPersonalization], linked: true}

  - name: Airship
    kind: push
    cocoapods: [Airship]
    frameworks: [AirshipCore, AirshipKit]
    repositories: [urbanairship/ios-library]
    maven: ["com.urbanairship.android:urbanairship-*"]
    pub: [airship_flutter]
    npm: ["@ua/react-native-airship"]
    apple:
      source: https://github.com/urbanairship/ios-library/blob/34da8eaadea6/Airship/AirshipCore/Resources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [ProductInteraction], for: [Analytics, DeveloperAdvertising, ProductPersonalization]}
        - {data: [OtherDataTypes], for: [Analytics, ProductPersonalization]}
        - {data: [UserID], for: [DeveloperAdvertising, AppFunctionality]}

  - name: CleverTap
    kind: push
    cocoapods: [CleverTap-iOS-SDK]
    frameworks: [CleverTapSDK]
    repositories: [CleverTap/clevertap-ios-sdk]
    maven: ["com.clevertap.android:clevertap-android-sdk"]
    pub: [clevertap_plugin]
    npm: [clevertap-react-native]
    apple:
      source: https://github.com/CleverTap/clevertap-ios-sdk/blob/HEAD/CleverTapSDK/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [UserID, DeviceID], for: [AppFunctionality, ProductPersonalization], linked: true}
        - {data: [ProductInteraction], for: [Analytics, ProductPersonalization], linked: true}

  - name: Klaviyo
    kind: push
    cocoapods: [KlaviyoSwift]
    repositories: [klaviyo/klaviyo-swift-sdk]
    maven: ["com.github.klaviyo.klaviyo-android-sdk:analytics"]
    npm: [klaviyo-react-native-sdk]
    apple:
      source: https://github.com/klaviyo/klaviyo-swift-sdk/blob/HEAD/Sources/KlaviyoSwift/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [DeviceID, UserID], for: [Analytics, DeveloperAdvertising, ProductPersonalization], linked: true}
        - {data: [ProductInteraction], for: [Analytics], linked: true}

  # Payments

  - name: Stripe
    kind: payments
    cocoapods: [Stripe, StripeCore, StripePaymentSheet, StripePayments, StripeApplePay]
    repositories: [stripe/stripe-ios, stripe/stripe-ios-spm]
    maven: ["com.stripe:stripe-android"]
    pub: [flutter_stripe]
    npm: ["@stripe/stripe-react-native"]
    apple:
      source: https://github.com/stripe/stripe-ios/blob/1b05cb39769f/StripeCore/StripeCore/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [PaymentInfo], for: [AppFunctionality], linked: true}
        - {data: [ProductInteraction], for: [Analytics, AppFunctionality]}

  - name: RevenueCat
    kind: payments
    cocoapods: [RevenueCat, Purchases]
    repositories: [RevenueCat/purchases-ios, RevenueCat/purchases-ios-spm]
    maven: ["com.revenuecat.purchases:purchases"]
    pub: [purchases_flutter]
    npm: [react-native-purchases, "@revenuecat/purchases-capacitor"]
    apple:
      source: https://github.com/RevenueCat/purchases-ios/blob/38972fa9de2e/Sources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [PurchaseHistory], for: [AppFunctionality], linked: true}

  - name: Braintree
    kind: payments
    cocoapods: [Braintree]
    frameworks: [BraintreeCard]
    repositories: [braintree/braintree_ios]
    maven: [
      "com.braintreepayments.api:card", "com.braintreepayments.api:drop-in", "com.braintreepayments.api:braintree"]
    pub: [flutter_braintree]
    apple:
      source: https://github.com/braintree/braintree_ios/blob/HEAD/Sources/BraintreeCard/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [PaymentInfo, PhysicalAddress], for: [AppFunctionality]}

  - name: Adyen
    kind: payments
    cocoapods: [Adyen]
    repositories: [Adyen/adyen-ios]
    maven: ["com.adyen.checkout:*"]
    pub: [adyen_checkout]
    npm: ["@adyen/react-native"]
    apple:
      source: https://github.com/Adyen/adyen-ios/blob/HEAD/Adyen/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [ProductInteraction], for: [Analytics]}
        - data: [UserID, OtherUserContactInfo, PaymentInfo, Name, EmailAddress, PhoneNumber, PhysicalAddress]
          for: [AppFunctionality]

  - name: Zettle
    kind: payments
    cocoapods: [iZettleSDK]
    frameworks: [iZettlePayments]
    repositories: [iZettle/sdk-ios]
    maven: ["com.zettle.sdk:core"]
    apple:
      source: https://github.com/iZettle/sdk-ios/blob/HEAD/iZettleSDK/iZettlePayments.xcframework/ios-arm64/iZettlePayments.framework/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [EmailAddress], for: [Analytics, AppFunctionality, DeveloperAdvertising, Other], linked: true}
        - data: [PaymentInfo, ProductInteraction, Name, UserID, DeviceID]
          for: [Analytics, AppFunctionality, Other]
          linked: true
        - {data: [CoarseLocation, PreciseLocation], for: [AppFunctionality, Other], linked: true}
        - {data: [CustomerSupport, OtherDataTypes], for: [AppFunctionality], linked: true}
        - {data: [OtherUsageData], for: [Analytics, AppFunctionality, Other, ProductPersonalization], linked: true}

  - name: Adapty
    kind: payments
    cocoapods: [Adapty]
    repositories: [adaptyteam/AdaptySDK-iOS]
    maven: ["io.adapty:android-sdk"]
    pub: [adapty_flutter]
    npm: [react-native-adapty]
    apple:
      source: https://github.com/adaptyteam/AdaptySDK-iOS/blob/HEAD/Sources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [PurchaseHistory], for: [AppFunctionality]}

  - name: Apphud
    kind: payments
    cocoapods: [ApphudSDK]
    repositories: [apphud/ApphudSDK]
    maven: ["com.apphud:ApphudSDK-Android"]
    pub: [apphud]
    npm: ["@apphud/react-native-apphud-sdk"]
    apple:
      source: https://github.com/apphud/ApphudSDK/blob/HEAD/Sources/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [PurchaseHistory], for: [Analytics, AppFunctionality]}

  # Maps and location

  - name: Google Maps
    kind: maps
    cocoapods: [GoogleMaps]
    repositories: [googlemaps/ios-maps-sdk]
    maven: ["com.google.android.gms:play-services-maps", "com.google.maps.android:maps-compose"]
    pub: [google_maps_flutter]
    npm: ["@capacitor/google-maps"]
    apple:
      source: https://github.com/googlemaps/ios-maps-sdk/blob/f7c075d42578/Maps/Resources/GoogleMapsResources/GoogleMaps.bundle/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [DeviceID], for: [Analytics, AppFunctionality]}
    play:
      source: https://developers.google.com/maps/documentation/android-sdk/play-data-disclosure
      read: 2027-01-02
      collects:
        - {data: [CRASH_LOGS, PERFORMANCE_DIAGNOSTICS, DEVICE_ID], for: [ANALYTICS]}
        - {data: [USER_INTERACTION], for: [ANALYTICS], certainty: optional}

  - name: Mapbox Maps
    kind: maps
    cocoapods: [MapboxMaps]
    repositories: [mapbox/mapbox-maps-ios]
    maven: ["com.mapbox.maps:android*"]
    pub: [mapbox_maps_flutter]
    npm: ["@rnmapbox/maps"]
    apple:
      source: https://github.com/mapbox/mapbox-maps-ios/blob/bbe491abaff2/Sources/MapboxMaps/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - {data: [UserID, PreciseLocation, CoarseLocation], for: [AppFunctionality, Analytics]}

  - name: Radar
    kind: maps
    cocoapods: [RadarSDK]
    repositories: [radarlabs/radar-sdk-ios, radarlabs/radar-sdk-ios-spm]
    maven: ["io.radar:sdk"]
    pub: [flutter_radar]
    npm: [react-native-radar]
    apple:
      source: https://github.com/radarlabs/radar-sdk-ios/blob/HEAD/RadarSDK/PrivacyInfo.xcprivacy
      read: 2027-01-02
      collects:
        - data: [PerformanceData, UserID, CoarseLocation, PreciseLocation, OtherDiagnosticData, DeviceID]
          for: [Analytics, AppFunctionality]
          linked: true
