# A tag such as v0.1.0 makes a GitHub release. Run by hand, this only builds and tries the packages.
name: Release

on:
  push:
    tags: ["v[0-9]+.*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, machine: linux-x64 }
          - { runner: ubuntu-24.04-arm, machine: linux-arm64 }
          - { runner: macos-15, machine: darwin-arm64 }
          - { runner: macos-15-intel, machine: darwin-x64 }
          - { runner: windows-2025, machine: win32-x64 }
    runs-on: ${{ matrix.runner }}
    defaults:
      run: { shell: bash }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: { python-version: "3.13" }
      - uses: PyO3/maturin-action@v1
        with:
          args: --profile dist --out dist
          manylinux: "2_28"
          rust-toolchain: "1.95"
      - name: Try the wheel, and take its binary for the other packages
        env:
          MACHINE: ${{ matrix.machine }}
        run: |
          python -m pip install dist/*.whl
          arrears collect --format json --output "$RUNNER_TEMP/result.json"
          if [ "$GITHUB_REF_TYPE" = tag ]; then test "$(arrears --version)" = "arrears ${GITHUB_REF_NAME#v}"; fi
          python -m zipfile --extract dist/*.whl wheel
          mkdir -p "out/native/$MACHINE"
          cp wheel/*.data/scripts/arrears* LICENSE-* "out/native/$MACHINE"
          chmod +x "out/native/$MACHINE"/arrears*
          tar -czf "out/arrears-$RUNNER_OS-$RUNNER_ARCH.tar.gz" -C "out/native/$MACHINE" .
          cp dist/*.whl out
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.machine }}
          path: out

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v6
        with: { node-version: 24 }
      - uses: actions/download-artifact@v5
        with: { path: out, merge-multiple: true }
      - name: Pack for npm, and try that
        run: |
          binaries=()
          for path in out/native/*/arrears*; do binaries+=("$(basename "$(dirname "$path")")=$path"); done
          node packaging/npm/pack.js out "${binaries[@]}"
          npm exec --yes --package ./out/arrears-*.tgz -- arrears --version
          mkdir wheels && cp out/*.whl wheels
      - name: Make the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cd out
          sha256sum -- arrears-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes arrears-* SHA256SUMS
      # Both registries must first be told to trust this workflow. No token is stored.
      - if: github.ref_type == 'tag' && vars.PUBLISH_TO_REGISTRIES == 'true'
        uses: pypa/gh-action-pypi-publish@release/v1
        with: { packages-dir: wheels }
      - if: github.ref_type == 'tag' && vars.PUBLISH_TO_REGISTRIES == 'true'
        run: npm publish ./out/arrears-*.tgz
