<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.tenon</groupId>
    <artifactId>tenon-raw</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>tenon-raw-loader</artifactId>
  <description>Finds, extracts and loads the native libraries of both runtimes.</description>

  <properties>
    <jni.package>dev.tenon.raw.loader</jni.package>
    <jni.library>jnitenon_loader</jni.library>
  </properties>
</project>
