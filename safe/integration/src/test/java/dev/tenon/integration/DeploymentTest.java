package dev.tenon.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Model;
import dev.tenon.ModelFormat;
import dev.tenon.TenonException;
import dev.tenon.testing.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tenon starts where it is deployed, or says why not. {@code .ci/deployment} does the same with built jars. */
class DeploymentTest {
    private static final String TENSORFLOW = "SAVED_MODEL";
    private static final String TORCH = "TORCHSCRIPT";

    @TempDir
    Path scratch;

    @Test
    void fourJvmsShareAnEmptyCacheAndATruncatedLibraryIsReplaced() throws IOException {
        ChildJvm jvm = running(TORCH).environment("TENON_CACHE_DIR", scratch.toString());
        Threads.together(4, number -> assertSilent(jvm.run()));

        Path library = find("libc10.so");
        long size = Files.size(library);
        try (FileChannel file = FileChannel.open(library, StandardOpenOption.WRITE)) {
            file.truncate(size / 2);
        }
        assertSilent(jvm.run());
        assertThat(library).hasSize(size);
    }

    @Test
    void withoutAWritableHomeItUsesAPrivateTemporaryDirectory() throws IOException {
        Path home = Files.createFile(scratch.resolve("not a directory"));
        assertSilent(running(TORCH)
                .flags("-Duser.home=" + home, "-Djava.io.tmpdir=" + scratch)
                .environment("XDG_CACHE_HOME", "")
                .environment("TENON_CACHE_DIR", "")
                .run());

        Path cache = scratch.resolve(scratch.relativize(find("libc10.so")).getName(0));
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(cache)))
                .isEqualTo("rwx------");
    }

    @Test
    void anUnusableCacheDirectoryIsExplainedTwice() throws IOException {
        Path file = Files.createFile(scratch.resolve("file"));

        assertExplainedTwice(running(TENSORFLOW).flags("-Dtenon.cacheDir=" + file), file.toString(), "TENON_CACHE_DIR");
    }

    @Test
    void anUnsupportedPlatformIsExplainedTwice() {
        assertExplainedTwice(running(TORCH).flags("-Dos.arch=riscv64"), "linux-riscv64", "linux-x86_64");
    }

    @ParameterizedTest
    @CsvSource({
        "SAVED_MODEL, tensorflow-core-native-.*-linux, org.tensorflow:tensorflow-core-native",
        "SAVED_MODEL, protobuf-java, com.google.protobuf:protobuf-java",
        "SAVED_MODEL, safe/tensorflow, dev.tenon:tenon-tensorflow",
        "TORCHSCRIPT, pytorch-.*-linux, org.bytedeco:pytorch"
    })
    void aMissingJarIsExplainedTwice(String format, String leftOut, String dependency) {
        String classPath = classPath()
                .filter(entry -> !entry.matches(".*" + leftOut + ".*"))
                .collect(Collectors.joining(File.pathSeparator));

        assertExplainedTwice(running(format).classPath(classPath), dependency);
    }

    @Test
    void worksInASecondClassLoaderAndBesideTheMakersBinding() {
        assertSilent(ChildJvm.of(Crowded.class).run());
    }

    @Test
    void nativeLogsCanBeTurnedOn() {
        ChildJvm.Exit exit =
                running(TENSORFLOW).flags("-Dtenon.nativeLogs=true").run().assertSuccess();

        assertThat(exit.stderr()).contains("I tensorflow/");
    }

    private static ChildJvm running(String format) {
        return ChildJvm.of(Program.class).arguments(format);
    }

    private static void assertSilent(ChildJvm.Exit exit) {
        assertThat(exit.assertSuccess().stdout()).isEmpty();
        assertThat(exit.stderr().lines()).allMatch(line -> line.startsWith("Picked up "));
    }

    private static void assertExplainedTwice(ChildJvm jvm, String... parts) {
        assertThat(jvm.run().assertSuccess().stdout().lines())
                .hasSize(2)
                .allSatisfy(line ->
                        assertThat(line).startsWith("RUNTIME_UNAVAILABLE").contains(parts));
    }

    /** In Tenon's own cache; JavaCPP's has links to the same files. */
    private Path find(String name) throws IOException {
        try (Stream<Path> files = Files.walk(scratch)) {
            return files.filter(file -> file.endsWith(name) && !file.toString().contains("javacpp"))
                    .findFirst()
                    .orElseThrow();
        }
    }

    private static Stream<String> classPath() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator));
    }

    /** Runs a model of each format that it is given, twice, and prints only what Tenon refuses. */
    public static final class Program {
        public static void main(String[] formats) {
            for (String format : formats) {
                Probe probe = new Probe(ModelFormat.valueOf(format));
                for (int attempt = 0; attempt < 2; attempt++) {
                    try (Model model = probe.load()) {
                        probe.assertWorks(model);
                    } catch (TenonException e) {
                        System.out.println(e.code() + " " + e.getMessage());
                    }
                }
            }
        }
    }

    static final class Crowded {
        public static void main(String[] arguments) throws Exception {
            String[] both = {TENSORFLOW, TORCH};
            newLoader()
                    .loadClass(Program.class.getName())
                    .getMethod("main", String[].class)
                    .invoke(null, (Object) both);
            System.gc();
            Program.main(both);
            for (ClassLoader loader : List.of(newLoader(), Crowded.class.getClassLoader())) {
                Class<?> makers = loader.loadClass("org.tensorflow.internal.c_api.global.tensorflow");
                assertThat(makers.getMethod("TF_DataTypeSize", int.class).invoke(null, 1))
                        .isEqualTo(4L);
            }
            Program.main(both);
        }

        private static ClassLoader newLoader() throws IOException {
            List<URL> jars = new ArrayList<>();
            for (String entry : classPath().toList()) {
                jars.add(Path.of(entry).toUri().toURL());
            }
            return new URLClassLoader(jars.toArray(new URL[0]), ClassLoader.getPlatformClassLoader());
        }
    }
}
