# Builds every package for a version's tag, and attaches them to a draft release. It publishes to no registry.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  # A tool that cannot be had fails the task, where it would otherwise be skipped.
  CI: "true"

defaults:
  run:
    shell: bash

jobs:
  crates:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: cargo xtask dist crates
      - uses: actions/upload-artifact@v4
        with: { name: package-crates, path: dist/crates }

  # The Node addon and the JVM's library for each desktop platform. The oldest Ubuntu asks for the oldest glibc.
  desktop:
    strategy:
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-22.04 }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: win32-x64, runner: windows-2022 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 26 }
      - run: npm install --global binaryen
      - run: cargo xtask dist js jvm-library
      - uses: actions/upload-artifact@v4
        with:
          name: package-addon-${{ matrix.platform }}
          path: dist/tavern-kit-${{ matrix.platform }}-*.tgz
      - uses: actions/upload-artifact@v4
        if: matrix.platform == 'linux-x64'
        with:
          name: package-npm
          path: |
            dist/*.tgz
            !dist/tavern-kit-linux-x64-*.tgz
      - uses: actions/upload-artifact@v4
        with:
          name: native-${{ matrix.platform }}
          path: dist/native

  maven:
    needs: desktop
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 25 }
      - uses: actions/download-artifact@v4
        with: { pattern: native-*, path: dist/native, merge-multiple: true }
      - run: rustup target add aarch64-linux-android armv7-linux-androideabi x86_64-linux-android
      - run: cargo install --locked cargo-ndk
      - run: cargo xtask dist kotlin aar
      - run: cd dist && zip --recurse-paths tavern-kit-maven.zip maven
      - uses: actions/upload-artifact@v4
        with: { name: package-maven, path: dist/tavern-kit-maven.zip }

  swift:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - run: cargo xtask dist xcframework
      - run: swift run --package-path examples/swift
      - run: cd dist && zip --recurse-paths --symlinks TavernKit.zip TavernKit
      - uses: actions/upload-artifact@v4
        with: { name: package-swift, path: dist/TavernKit.zip }

  draft:
    if: github.ref_type == 'tag'
    needs: [crates, desktop, maven, swift]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { pattern: package-*, path: dist, merge-multiple: true }
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes dist/*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
