<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.tenon</groupId>
    <artifactId>tenon-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../../pom.xml</relativePath>
  </parent>

  <artifactId>tenon-kotlin-parent</artifactId>
  <description>How the Kotlin modules are compiled and checked.</description>

  <packaging>pom</packaging>

  <properties>
    <kotlin.version>2.5.0</kotlin.version>
    <kotlin.explicitApi>disable</kotlin.explicitApi>
    <!-- A daemon would outlive the build. -->
    <kotlin.compiler.daemon>false</kotlin.compiler.daemon>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jetbrains.kotlin</groupId>
      <artifactId>kotlin-stdlib</artifactId>
      <version>${kotlin.version}</version>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.kotlinx</groupId>
      <artifactId>kotlinx-coroutines-core-jvm</artifactId>
      <version>1.11.0</version>
    </dependency>
    <dependency>
      <groupId>dev.tenon</groupId>
      <artifactId>tenon-testing</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <groupId>org.jetbrains.kotlin</groupId>
          <artifactId>kotlin-maven-plugin</artifactId>
          <version>${kotlin.version}</version>
          <configuration>
            <jvmTarget>${maven.compiler.release}</jvmTarget>
            <args>
              <arg>-Wextra</arg>
              <arg>-Werror</arg>
              <arg>-Xexplicit-api=${kotlin.explicitApi}</arg>
            </args>
          </configuration>
          <executions>
            <!-- Ahead of javac, which needs the classes that module-info.java exports. -->
            <execution>
              <id>compile</id>
              <phase>process-resources</phase>
              <goals>
                <goal>compile</goal>
              </goals>
              <configuration>
                <sourceDirs>src/main/kotlin</sourceDirs>
              </configuration>
            </execution>
            <execution>
              <id>test-compile</id>
              <goals>
                <goal>test-compile</goal>
              </goals>
              <configuration>
                <sourceDirs>src/test/kotlin</sourceDirs>
                <args>
                  <arg>-Werror</arg>
                </args>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <configuration>
            <!-- ktlint both formats and lints: what it cannot fix fails the check. -->
            <kotlin>
              <ktlint>
                <version>1.8.0</version>
                <editorConfigOverride>
                  <ktlint_code_style>intellij_idea</ktlint_code_style>
                  <max_line_length>120</max_line_length>
                </editorConfigOverride>
              </ktlint>
            </kotlin>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
