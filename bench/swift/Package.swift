// swift-tools-version:5.9
// Run by `cargo xtask bench swift`.

import PackageDescription

let package = Package(
    name: "Bench",
    platforms: [.macOS(.v12)],
    dependencies: [.package(path: Context.environment["TAVERN_KIT_PACKAGE"] ?? "../../dist/TavernKit")],
    targets: [.executableTarget(name: "Bench", dependencies: ["TavernKit"], path: "Sources")]
)
