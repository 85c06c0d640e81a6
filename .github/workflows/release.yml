name: Release

# A tag gives a draft release. Started by hand, it only builds the archives.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  # Else Windows needs NASM to build the TLS library.
  AWS_LC_SYS_PREBUILT_NASM: "1"

jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        # Each is built where it runs, since the binary writes its own completions. The older Ubuntu has the older glibc.
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install Rust
        run: .ci/install-rust
      - name: Link the C runtime in, so that Windows needs no redistributable
        if: runner.os == 'Windows'
        run: echo "RUSTFLAGS=-C target-feature=+crt-static" >>"$GITHUB_ENV"
      - run: cargo build --release --locked --target "$TARGET"
      - run: .ci/package "target/$TARGET/release" "$TARGET" dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: archive
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Check that the tag is the version, and that the archives are whole
        run: |
          ls "defrost-${GITHUB_REF_NAME#v}"-*.tar.gz
          cat ./*.sha256 >SHA256SUMS
          sha256sum --check SHA256SUMS
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*.tar.gz ./*.zip SHA256SUMS
