# Builds and tests each platform, and assembles the bundle for Maven Central. It publishes nothing.
name: build

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  MAVEN_ARGS: --batch-mode --no-transfer-progress

jobs:
  platform:
    strategy:
      fail-fast: false
      matrix:
        include:
          - platform: linux-x86_64
            runner: ubuntu-24.04
          - platform: linux-arm64
            runner: ubuntu-24.04-arm
          - platform: macosx-arm64
            runner: macos-15
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchain

      - name: Run the checks and all tests
        if: matrix.platform == 'linux-x86_64'
        run: .ci/run

      - name: Install libtorch, which Maven Central lacks for this platform
        if: matrix.platform == 'linux-arm64'
        run: |
          python3 -m venv "$RUNNER_TEMP/torch"
          "$RUNNER_TEMP/torch/bin/pip" install torch==2.10.0
          echo "JAVA_TOOL_OPTIONS=-Dtenon.torch.libraryPath=$RUNNER_TEMP/torch" >>"$GITHUB_ENV"

      - name: Run both corpora
        if: matrix.platform != 'linux-x86_64'
        run: mvn -Dquick -pl safe/tensorflow,safe/torch -am '-Dtest=*CorpusTest' test

      - name: Collect the JNI libraries
        if: matrix.platform == 'macosx-arm64'
        run: tar -cf native.tar raw/*/target/native
      - uses: actions/upload-artifact@v5
        if: matrix.platform == 'macosx-arm64'
        with:
          name: native-macosx-arm64
          path: native.tar

  bundle:
    needs: platform
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchain
      - uses: actions/download-artifact@v5
        with:
          name: native-macosx-arm64

      - name: Link the Linux libraries against an old glibc
        run: |
          tar -xf native.tar
          .ci/cross-build linux-arm64
          .ci/cross-build linux-x86_64

      - name: Import the signing key, if the repository has one
        env:
          SIGNING_KEY: ${{ secrets.SIGNING_KEY }}
        run: |
          if [ -n "$SIGNING_KEY" ] && [ "$GITHUB_EVENT_NAME" = workflow_dispatch ]; then
            gpg --batch --import <<<"$SIGNING_KEY"
            echo SIGN=true >>"$GITHUB_ENV"
          fi

      - run: .ci/bundle "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - uses: actions/upload-artifact@v5
        with:
          name: central-bundle
          path: target/central-bundle.zip
