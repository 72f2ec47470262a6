<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.tenon</groupId>
    <artifactId>tenon-raw</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>tenon-raw-tensorflow</artifactId>
  <description>A one-to-one JavaCPP binding of TensorFlow's C API.</description>

  <properties>
    <jni.package>dev.tenon.raw.tensorflow</jni.package>
    <jni.library>jnitenon_tensorflow</jni.library>
    <jni.link>**/libtensorflow_*</jni.link>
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
      <groupId>org.tensorflow</groupId>
      <artifactId>tensorflow-core-native</artifactId>
      <version>${tensorflow.version}</version>
      <classifier>${javacpp.platform}</classifier>
      <scope>runtime</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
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
          <artifactId>tenon-raw-tensorflow</artifactId>
          <version>${project.version}</version>
          <classifier>${javacpp.platform}</classifier>
          <scope>runtime</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
