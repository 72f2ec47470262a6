<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.tenon</groupId>
    <artifactId>tenon-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>tenon-raw</artifactId>
  <packaging>pom</packaging>
  <description>The JNI build that the raw modules share.</description>

  <modules>
    <module>loader</module>
    <module>torch</module>
    <module>tensorflow</module>
  </modules>

  <properties>
    <!-- A module sets these. Its C++ goes in src/main/cpp, which also turns the JNI build on. -->
    <!-- The package whose native methods are bound. -->
    <jni.package/>
    <!-- The library to build, without prefix or suffix. -->
    <jni.library/>
    <!-- Ant patterns for the libraries to link against, inside the platform jars that the module depends on. -->
    <jni.link>none</jni.link>
    <!-- More compiler flags. -->
    <jni.flags/>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>javacpp</artifactId>
      <version>${javacpp.version}</version>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>jni</id>
      <activation>
        <file>
          <exists>${basedir}/src/main/cpp</exists>
        </file>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-antrun-plugin</artifactId>
            <version>3.2.0</version>
            <executions>
              <execution>
                <id>build-jni</id>
                <!-- Not process-classes, so that "mvn compile" leaves a module that runs. -->
                <phase>compile</phase>
                <goals>
                  <goal>run</goal>
                </goals>
                <configuration>
                  <target>
                    <property name="jni.classpath" refid="maven.compile.classpath"/>
                    <property name="jni.jars" refid="maven.runtime.classpath"/>
                    <ant antfile="${project.basedir}/../build-jni.xml"/>
                  </target>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <!-- One jar of classes, and one for each platform whose library has been built. -->
          <plugin>
            <artifactId>maven-jar-plugin</artifactId>
            <configuration>
              <skipIfEmpty>true</skipIfEmpty>
            </configuration>
            <executions>
              <execution>
                <id>default-jar</id>
                <configuration>
                  <excludes>
                    <exclude>**/linux-*/**</exclude>
                    <exclude>**/macosx-*/**</exclude>
                  </excludes>
                </configuration>
              </execution>
              <execution>
                <id>linux-x86_64</id>
                <goals>
                  <goal>jar</goal>
                </goals>
                <configuration>
                  <classifier>linux-x86_64</classifier>
                  <classesDirectory>${project.build.directory}/native/linux-x86_64</classesDirectory>
                  <archive>
                    <manifestEntries>
                      <Automatic-Module-Name>${jni.package}.linux.x86_64</Automatic-Module-Name>
                    </manifestEntries>
                  </archive>
                </configuration>
              </execution>
              <execution>
                <id>linux-arm64</id>
                <goals>
                  <goal>jar</goal>
                </goals>
                <configuration>
                  <classifier>linux-arm64</classifier>
                  <classesDirectory>${project.build.directory}/native/linux-arm64</classesDirectory>
                  <archive>
                    <manifestEntries>
                      <Automatic-Module-Name>${jni.package}.linux.arm64</Automatic-Module-Name>
                    </manifestEntries>
                  </archive>
                </configuration>
              </execution>
              <execution>
                <id>macosx-arm64</id>
                <goals>
                  <goal>jar</goal>
                </goals>
                <configuration>
                  <classifier>macosx-arm64</classifier>
                  <classesDirectory>${project.build.directory}/native/macosx-arm64</classesDirectory>
                  <archive>
                    <manifestEntries>
                      <Automatic-Module-Name>${jni.package}.macosx.arm64</Automatic-Module-Name>
                    </manifestEntries>
                  </archive>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
