"""What a file's name says about how to open it. Apart, so that a plain file imports no code for archives."""

import re

ZIPS = (".zip", ".ipa")
_TARS = (".tar", ".tar.gz", ".tgz")
_CRAWLS = (".jsonl", ".ndjson", ".jsonl.gz", ".ndjson.gz", ".parquet")
_CLUTTER = (".git", ".hg", ".svn", "__MACOSX")

BUILD_LOGIC = "buildSrc|build-logic|build-plugins?"
"""The folders in which a Gradle build keeps its own code."""

_BILL_OF_MATERIALS = r"(?:[^/]*\.)?(?:cdx|cyclonedx|s?bom)\.(?:json|xml)|(?:[^/]*\.)?spdx(?:\.json)?"
_GRADLE_TEXT = (
    r"[^/]*\.gradle(?:\.kts)?|[^/]*\.versions\.toml|gradle\.(?:lockfile|properties)|dependency-locks/\w+\.lockfile"
    rf"|dependencies/\w*[rR]untimeClasspath\.txt|(?:{BUILD_LOGIC})/(?:[^/]+/)?src/main/.*\.kt"
)
_GRADLE_BINARY = r"libs/[^/]*\.aar"
_PROJECT_TEXT = (
    r"Podfile(?:\.lock)?|Package\.(?:resolved|swift)|project\.pbxproj|Cartfile(?:\.resolved|\.private)?"
    r"|pubspec\.(?:lock|yaml)|\.dart_tool/package_graph\.json|package(?:-lock)?\.json|npm-shrinkwrap\.json"
    r"|yarn\.lock|bun\.lock|pnpm-lock\.yaml|app\.config\.[jt]s|(?:[^/]*-)?Info\.plist|AndroidManifest\.xml"
    r"|Pods/Manifest\.lock|workspace-state\.json|Carthage/Build/\.[^/]*\.version"
    rf"|{_GRADLE_TEXT}|{_BILL_OF_MATERIALS}"
)
_EXPO_CONFIGURATION = r"app(?:\.config)?\.json"


def is_archive(path: str) -> bool:
    return path.lower().endswith(ZIPS + _TARS)


def is_crawl(path: str) -> bool:
    return path.lower().endswith(_CRAWLS)


def may_be_crawl(path: str) -> bool:
    """Many tools save JSON Lines as `.json`."""
    return path.lower().endswith(".json")


def is_clutter(name: str) -> bool:
    """Version control's own files, and the `._` twins in which macOS keeps attributes."""
    return name in _CLUTTER or name.startswith("._")


def is_manifest(path: str) -> bool:
    return path.lower().endswith(".xcprivacy")


def is_project_text(path: str) -> bool:
    """A file that is read to learn what an app is made of."""
    return _ends_with(f"{_PROJECT_TEXT}|{_EXPO_CONFIGURATION}", path)


def is_project_file(path: str) -> bool:
    """Not Expo's configuration, which may be a declaration."""
    return _ends_with(f"{_PROJECT_TEXT}|{_GRADLE_BINARY}", path)


def is_expo_configuration(path: str) -> bool:
    return _ends_with(_EXPO_CONFIGURATION, path)


def is_gradle_file(path: str) -> bool:
    return _ends_with(f"{_GRADLE_TEXT}|{_GRADLE_BINARY}", path)


def is_bill_of_materials(path: str) -> bool:
    return _ends_with(_BILL_OF_MATERIALS, path)


def _ends_with(pattern: str, path: str) -> bool:
    return bool(re.search(f"/(?:{pattern})$", f"/{path}"))
