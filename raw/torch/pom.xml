<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.tenon</groupId>
    <artifactId>tenon-raw</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>tenon-raw-torch</artifactId>
  <description>JavaCPP classes over libtorch: NamesMode, graphs, and whole calls in one crossing.</description>

  <properties>
    <jni.package>dev.tenon.raw.torch</jni.package>
    <jni.library>jnitenon_torch</jni.library>
    <jni.link>**/libc10.* **/libtorch_cpu.*</jni.link>
    <!-- Our inline definitions have libtorch's names, so they must not be exported. -->
    <jni.flags>-O2 -fvisibility=hidden -fno-strict-aliasing</jni.flags>
    <libtorch.platform>${javacpp.platform}</libtorch.platform>
    <libtorch.scope>runtime</libtorch.scope>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.tenon</groupId>
      <artifactId>tenon-raw-loader</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.tenon</groupId>
      <artifactId>tenon-raw-loader</artifactId>
      <version>${project.version}</version>
      <classifier>${javacpp.platform}</classifier>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>pytorch</artifactId>
      <version>${pytorch.version}</version>
      <classifier>${libtorch.platform}</classifier>
      <scope>${libtorch.scope}</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>openblas</artifactId>
      <version>${openblas.version}</version>
      <classifier>${libtorch.platform}</classifier>
      <scope>${libtorch.scope}</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- For those who use this module alone. Its own build can't resolve a jar that it has yet to make. -->
    <profile>
      <id>own-jni</id>
      <activation>
        <property>
          <name>!tenon.ownBuild</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>dev.tenon</groupId>
          <artifactId>tenon-raw-torch</artifactId>
          <version>${project.version}</version>
          <classifier>${javacpp.platform}</classifier>
          <scope>runtime</scope>
        </dependency>
      </dependencies>
    </profile>
    <!-- Maven Central has no libtorch for Linux arm64. A profile can't remove a dependency, so these hide it. -->
    <profile>
      <id>on-linux-arm64</id>
      <activation>
        <os>
          <name>linux</name>
          <arch>aarch64</arch>
        </os>
      </activation>
      <properties>
        <libtorch.platform>linux-x86_64</libtorch.platform>
        <libtorch.scope>test</libtorch.scope>
      </properties>
    </profile>
    <profile>
      <id>for-linux-arm64</id>
      <activation>
        <property>
          <name>javacpp.platform</name>
          <value>linux-arm64</value>
        </property>
      </activation>
      <properties>
        <libtorch.platform>linux-x86_64</libtorch.platform>
        <libtorch.scope>test</libtorch.scope>
      </properties>
    </profile>
  </profiles>
</project>
