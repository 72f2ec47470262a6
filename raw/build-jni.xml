<?xml version="1.0" encoding="UTF-8"?>
<!-- Builds one raw module's JNI library for one platform. pom.xml describes the properties. -->
<project name="jni" default="build" xmlns:if="ant:if">
  <property name="work" location="${project.build.directory}/jni/${javacpp.platform}"/>
  <property name="shared" location="../loader/src/main/cpp"/>
  <loadresource property="package.directory">
    <propertyresource name="jni.package"/>
    <filterchain>
      <replacestring from="." to="/"/>
    </filterchain>
  </loadresource>
  <condition property="macos">
    <contains string="${javacpp.platform}" substring="macosx"/>
  </condition>
  <condition property="suffix" value="dylib" else="so">
    <isset property="macos"/>
  </condition>
  <condition property="without.libtorch">
    <equals arg1="${jni.library} ${javacpp.platform}" arg2="jnitenon_torch linux-arm64"/>
  </condition>
  <!-- "-z now" turns a missing symbol into an error at load time, not a crash at the first call. -->
  <property name="elf.flags" value="-s -Wl,-z,now -Wl,-z,nodelete -Wl,-z,noexecstack -Wl,-Bsymbolic -ldl"/>
  <condition property="linker.flags" value="-Wl,-undefined,error -Wl,-install_name,@rpath/lib${jni.library}.dylib">
    <isset property="macos"/>
  </condition>
  <condition property="linker.flags" value="${elf.flags}" else="${elf.flags} -Wl,--no-undefined">
    <isset property="without.libtorch"/>
  </condition>

  <!-- The root of the platform's jar. -->
  <property name="native.root" location="${project.build.directory}/native/${javacpp.platform}"/>
  <property name="directory" location="${native.root}/${package.directory}/${javacpp.platform}"/>
  <property name="library" location="${directory}/lib${jni.library}.${suffix}"/>

  <uptodate property="current" targetfile="${library}">
    <srcresources>
      <fileset dir="." includes="pom.xml src/main/java/** src/main/cpp/**" excludes="**/*-info.java"/>
      <fileset dir=".." includes="pom.xml build-jni.xml"/>
      <fileset dir="${shared}"/>
    </srcresources>
  </uptodate>

  <target name="check-compiler" unless="current">
    <exec executable="${jni.compiler}" failifexecutionfails="false" resultproperty="compiler.status"
          outputproperty="compiler.version">
      <arg value="--version"/>
    </exec>
    <fail message="Building Tenon needs a C++17 compiler, and '${jni.compiler}' does not run. Install one (apt install g++, dnf install gcc-c++ or xcode-select --install), or name yours with -Djni.compiler=PATH. Using the built jars needs no compiler.">
      <condition>
        <not>
          <equals arg1="${compiler.status}" arg2="0"/>
        </not>
      </condition>
    </fail>
  </target>

  <target name="unpack" unless="current">
    <mkdir dir="${work}/link"/>
    <unzip dest="${work}/link" overwrite="false">
      <restrict>
        <path path="${jni.jars}"/>
        <name name="*-${javacpp.platform}.jar"/>
      </restrict>
      <patternset includes="${jni.link}"/>
      <flattenmapper/>
    </unzip>
  </target>

  <!-- With no libtorch to link against, empty libraries make the JNI library depend on the ones that the user brings. -->
  <target name="create-stubs" if="without.libtorch" unless="current">
    <exec executable="${jni.compiler}" dir="${work}/link" failonerror="true">
      <arg line="-shared -x c++ /dev/null -Wl,-soname,libc10.so -o libc10.so"/>
    </exec>
    <exec executable="${jni.compiler}" dir="${work}/link" failonerror="true">
      <arg line="-shared -x c++ /dev/null -Wl,-soname,libtorch_cpu.so -o libtorch_cpu.so"/>
    </exec>
    <property name="stub.flags" value="-Wl,--no-as-needed"/>
  </target>

  <target name="generate" unless="current">
    <java classname="org.bytedeco.javacpp.tools.Builder" classpath="${jni.classpath}" fork="true" failonerror="true">
      <jvmarg value="-XX:TieredStopAtLevel=1"/>
      <!-- The generator initialises the classes that it binds, before their library exists. -->
      <sysproperty key="org.bytedeco.javacpp.loadLibraries" value="false"/>
      <arg line="-nocompile -properties ${javacpp.platform} -o ${jni.library}"/>
      <arg value="-classpath"/>
      <arg file="${project.build.outputDirectory}"/>
      <arg value="-d"/>
      <arg file="${work}"/>
      <arg value="${jni.package}.**"/>
    </java>
  </target>

  <target name="link" depends="check-compiler,unpack,create-stubs,generate" unless="current">
    <property name="stub.flags" value=""/>
    <mkdir dir="${directory}"/>
    <apply executable="${jni.compiler}" parallel="true" resultproperty="build.status" outputproperty="build.output">
      <arg line="-std=c++17 -O1 -fPIC -pthread -shared -Wall -Wno-deprecated-declarations ${jni.flags} ${stub.flags}"/>
      <arg value="-I${java.home}/include"/>
      <!-- The JDK has one of these, which serves all platforms. -->
      <arg value="-I${java.home}/include/linux"/>
      <arg value="-I${java.home}/include/darwin"/>
      <arg value="-I${basedir}/src/main/cpp"/>
      <arg value="-I${shared}"/>
      <arg value="-o"/>
      <arg file="${library}"/>
      <srcfile/>
      <arg line="${linker.flags}"/>
      <fileset dir="${work}" includes="*.cpp"/>
      <fileset dir="${work}/link"/>
    </apply>
    <!-- Some linkers leave a partial file, which the next build would take for current. -->
    <condition property="build.failed">
      <not>
        <equals arg1="${build.status}" arg2="0"/>
      </not>
    </condition>
    <delete file="${library}" if:set="build.failed"/>
    <!-- In the failure itself, since "mvn -q" shows nothing else. -->
    <fail message="${jni.compiler} failed:${line.separator}${build.output}" if="build.failed"/>
    <echo level="info" message="${build.output}"/>
  </target>

  <!-- Until the jars are packaged, Maven resolves the platform's jar to the directory of classes. -->
  <target name="build" depends="link">
    <copy todir="${project.build.outputDirectory}">
      <fileset dir="${native.root}"/>
    </copy>
  </target>
</project>
