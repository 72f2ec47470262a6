name: toolchain
description: Installs Java 25, Maven 3.10 and micromamba.

runs:
  using: composite
  steps:
    - uses: actions/setup-java@v5
      with:
        distribution: temurin
        java-version: 25
        cache: maven
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
    - name: Install Maven
      shell: bash
      run: |
        mvn --quiet --non-recursive dependency:unpack -Dartifact=org.apache.maven:apache-maven:3.10.3:tar.gz:bin \
          "-DoutputDirectory=$RUNNER_TEMP"
        echo "$RUNNER_TEMP/apache-maven-3.10.3/bin" >>"$GITHUB_PATH"
