// swift-tools-version:5.9
// Run by `cargo xtask test swift`.

import PackageDescription

let package = Package(
    name: "Tests",
    platforms: [.macOS(.v12)],
    dependencies: [.package(path: Context.environment["TAVERN_KIT_PACKAGE"] ?? "../../dist/TavernKit")],
    targets: [.testTarget(name: "Tests", dependencies: ["TavernKit"], path: "Tests")]
)
