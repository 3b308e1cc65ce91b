// swift-tools-version:5.9
// After `cargo xtask dist swift`: swift run

import PackageDescription

let package = Package(
    name: "Chat",
    platforms: [.macOS(.v12)],
    dependencies: [.package(path: Context.environment["TAVERN_KIT_PACKAGE"] ?? "../../dist/TavernKit")],
    targets: [.executableTarget(name: "Chat", dependencies: ["TavernKit"], path: "Sources")]
)
