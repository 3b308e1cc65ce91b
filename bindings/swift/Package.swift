// swift-tools-version:6.0
// `cargo xtask dist swift` copies this package to dist/TavernKit, and adds the generated code and the library.

import Foundation
import PackageDescription

let folder = Context.packageDirectory
let hasFramework = FileManager.default.fileExists(atPath: "\(folder)/TavernKitFFI.xcframework")

// Without the XCFramework, the library is this machine's own, in lib/.
let hostLibrary = ["-L\(folder)/lib", "-ltavern_kit", "-Xlinker", "-rpath", "-Xlinker", "\(folder)/lib"]

let package = Package(
    name: "TavernKit",
    platforms: [.iOS(.v15), .macOS(.v12)],
    products: [.library(name: "TavernKit", targets: ["TavernKit"])],
    targets: [
        hasFramework
            ? .binaryTarget(name: "TavernKitFFI", path: "TavernKitFFI.xcframework")
            : .systemLibrary(name: "TavernKitFFI"),
        .target(
            name: "TavernKit",
            dependencies: ["TavernKitFFI"],
            linkerSettings: hasFramework ? [] : [.unsafeFlags(hostLibrary)]
        ),
    ],
    swiftLanguageModes: [.v5]
)
