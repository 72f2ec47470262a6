package dev.tenon.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ModelFormat;
import dev.tenon.Tenon;
import dev.tenon.testing.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code -Dtenon.torch.libraryPath}, with the libraries of the jars standing for an installation. */
class ExternalLibTorchTest {
    private static final String FLAG = "-Dtenon.torch.libraryPath=";

    @TempDir
    Path directory;

    @Test
    void aPythonEnvironmentReplacesTheNativeJars() throws IOException {
        Path torch = Files.createDirectories(directory.resolve("lib/python3.12/site-packages/torch"));
        Files.createSymbolicLink(torch.resolve("lib"), findBundledDirectory());
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !entry.matches(".*(pytorch|openblas)-[^/]*\\.jar"))
                .collect(Collectors.joining(File.pathSeparator));

        assertThat(listErrors(createJvm().classPath(classPath).flags(FLAG + directory)))
                .isEmpty();
    }

    @Test
    void aDirectoryWithoutLibTorchIsNamed() {
        assertRefused(createJvm().flags(FLAG + directory), directory.toString(), "has no libtorch_cpu");
    }

    @Test
    void anUnverifiedVersionIsRefusedWhetherNamedOrAlreadyLoaded() throws IOException, InterruptedException {
        // Only the version is read from such a library, so it needs nothing else.
        Path source = Files.writeString(
                directory.resolve("version.cpp"),
                "extern \"C\" long aoti_torch_abi_version() { return 2L << 56 | 13L << 48; }");
        for (String name : List.of("libc10.so", "libtorch_cpu.so", "libtorch.so")) {
            Process compiler = new ProcessBuilder("g++", "-shared", "-Wl,-soname," + name, "-o", name, "" + source)
                    .directory(directory.toFile())
                    .start();
            assertThat(compiler.waitFor()).isZero();
        }
        String loaded = directory.resolve("libc10.so").toString();

        assertRefused(createJvm().flags(FLAG + directory), "version 2.13.0", "2.10.0");
        assertRefused(createJvm().environment("LD_PRELOAD", loaded), "version 2.13.0", directory.toString());
        assertRefused(
                createJvm().environment("LD_PRELOAD", loaded).flags(FLAG + findBundledDirectory()),
                "already in the process");
    }

    @Test
    void linuxArm64NamesTheProperty() {
        assertRefused(createJvm().flags("-Dos.arch=aarch64"), "no libtorch for linux-arm64", FLAG);
    }

    private static Path findBundledDirectory() {
        return Tenon.start(ModelFormat.TORCHSCRIPT).folder();
    }

    private static ChildJvm createJvm() {
        return ChildJvm.of(DeploymentTest.Program.class).arguments(ModelFormat.TORCHSCRIPT);
    }

    private static List<String> listErrors(ChildJvm jvm) {
        return jvm.run().assertSuccess().stdout().lines().toList();
    }

    private static void assertRefused(ChildJvm jvm, String... parts) {
        assertThat(listErrors(jvm))
                .hasSize(2)
                .allSatisfy(line ->
                        assertThat(line).startsWith("RUNTIME_UNAVAILABLE").contains(parts));
    }
}
