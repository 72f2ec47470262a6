package dev.tenon.integration.isolation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Model;
import dev.tenon.integration.Zips;
import dev.tenon.testing.ChildJvm;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A worker starts however the application is packaged. The plain class path is what all the other tests use. */
class PackagingTest {
    private static final String APPLICATION_ENTRY = Application.class.getName().replace('.', '/') + ".class";
    private static final List<Path> TENON_MODULES =
            findEntries(".*/(raw/(loader|torch)|safe/(core|executor|torch))/target/(classes|tenon-[^/]*\\.jar)");
    private static final List<Path> LIBRARIES = findEntries(".*/(gson|javacpp|pytorch|openblas)-[^/]*\\.jar");

    @TempDir
    Path directory;

    @Test
    void startsFromAModulePath() throws IOException {
        Path application = writeJar("application.jar", Map.of(APPLICATION_ENTRY, readApplication()), List.of());
        String modulePath = joinPaths(Stream.concat(TENON_MODULES.stream(), LIBRARIES.stream()));

        assertStarts(ChildJvm.of(Application.class)
                .flags("--module-path", modulePath, "--add-modules", "dev.tenon")
                .classPath(application.toString()));
    }

    /** Whichever service file comes first wins. The large libraries stay outside, to keep the test quick. */
    @Test
    void startsFromAShadedJar() throws IOException {
        Map<String, byte[]> entries = new LinkedHashMap<>(Map.of(APPLICATION_ENTRY, readApplication()));
        for (Path module : TENON_MODULES) {
            readEntries(module).forEach(entries::putIfAbsent);
        }
        Path jar = writeJar("an \"odd\" name.jar", entries, LIBRARIES);

        assertStarts(ChildJvm.of(Application.class).classPath(jar.toString()));
    }

    @Test
    void startsFromASpringBootJar() throws IOException {
        Map<String, byte[]> entries =
                readEntries(findEntries(".*/spring-boot-loader-[^/]*\\.jar").getFirst());
        entries.put("BOOT-INF/classes/", new byte[0]);
        entries.put("BOOT-INF/classes/" + APPLICATION_ENTRY, readApplication());
        for (Path module : TENON_MODULES) {
            Path jar = writeJar("tenon-" + TENON_MODULES.indexOf(module) + ".jar", readEntries(module), List.of());
            entries.put("BOOT-INF/lib/" + jar.getFileName(), Files.readAllBytes(jar));
        }
        for (Path library : LIBRARIES) {
            entries.put("BOOT-INF/lib/" + library.getFileName(), Files.readAllBytes(library));
        }
        Path jar = writeJar("boot.jar", entries, List.of());

        assertStarts(ChildJvm.of("org.springframework.boot.loader.launch.JarLauncher")
                .classPath(jar.toString()));
    }

    /** As in Spark and in servlet containers, Tenon is not on the JVM's own class path. */
    @Test
    void startsFromAChildClassLoader() throws Exception {
        Path testClasses = Path.of(Container.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        String classPath = joinPaths(
                Stream.of(List.of(testClasses), TENON_MODULES, LIBRARIES).flatMap(List::stream));

        assertStarts(ChildJvm.of(Container.class)
                .flags("-Dcontainer.path=" + classPath)
                .classPath(testClasses.toString()));
    }

    /** In one process, a second copy of TensorFlow from another class loader would abort. */
    @Test
    void worksBesideAnotherBindingInASecondClassLoader() {
        ChildJvm.of(SecondBinding.class).run().assertSuccess();
    }

    static final class Container {
        public static void main(String[] arguments) throws Exception {
            createLoader(System.getProperty("container.path"))
                    .loadClass(Application.class.getName())
                    .getMethod("main", String[].class)
                    .invoke(null, (Object) arguments);
        }

        static ClassLoader createLoader(String classPath) throws IOException {
            List<URL> urls = new ArrayList<>();
            for (String entry : classPath.split(File.pathSeparator)) {
                urls.add(Path.of(entry).toUri().toURL());
            }
            return new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        }
    }

    static final class SecondBinding {
        public static void main(String[] arguments) throws Exception {
            CorpusCase source = Corpus.tensorflow("digits_mlp");
            try (Model model = source.load(Workers.ISOLATED)) {
                assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain("libtensorflow");
                Class<?> binding = Container.createLoader(System.getProperty("java.class.path"))
                        .loadClass("org.tensorflow.internal.c_api.global.tensorflow");
                assertThat(binding.getMethod("TF_DataTypeSize", int.class).invoke(null, 1))
                        .isEqualTo(4L);
                source.firstCall().assertMatches(source.firstCall().run(model));
            }
        }
    }

    private static void assertStarts(ChildJvm jvm) {
        ChildJvm.Exit exit =
                jvm.arguments(FaultCase.getPath("torch"), "exit").run().assertSuccess();

        assertThat(exit.stdout().lines()).containsExactly(Application.SUCCESS_MESSAGE);
        assertThat(exit.stderr().lines()).allMatch(line -> line.startsWith("Picked up "));
        assertThat(exit.temporaryFiles()).isEmpty();
    }

    private static List<Path> findEntries(String pattern) {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(Path::of)
                .filter(entry -> entry.toString().matches(pattern))
                .distinct()
                .toList();
    }

    private static String joinPaths(Stream<Path> paths) {
        return paths.map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    }

    private static byte[] readApplication() throws IOException {
        try (var stream = Application.class.getResourceAsStream("/" + APPLICATION_ENTRY)) {
            return stream.readAllBytes();
        }
    }

    private static Map<String, byte[]> readEntries(Path path) throws IOException {
        Map<String, byte[]> entries = new LinkedHashMap<>(
                Files.isDirectory(path) ? Zips.filesOf(path, "") : Zips.unpack(Files.readAllBytes(path)));
        entries.keySet().removeAll(List.of("module-info.class", "META-INF/MANIFEST.MF"));
        return entries;
    }

    /** Uncompressed, as Spring Boot requires of nested jars. */
    private Path writeJar(String name, Map<String, byte[]> entries, List<Path> classPath) throws IOException {
        Manifest manifest = new Manifest();
        Attributes attributes = manifest.getMainAttributes();
        attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
        attributes.putValue("Start-Class", Application.class.getName());
        attributes.put(
                Attributes.Name.CLASS_PATH,
                classPath.stream().map(path -> path.toUri().toString()).collect(Collectors.joining(" ")));
        Path jar = directory.resolve(name);
        try (JarOutputStream output = new JarOutputStream(Files.newOutputStream(jar), manifest)) {
            for (Map.Entry<String, byte[]> file : entries.entrySet()) {
                CRC32 checksum = new CRC32();
                checksum.update(file.getValue());
                ZipEntry entry = new ZipEntry(file.getKey());
                entry.setMethod(ZipEntry.STORED);
                entry.setSize(file.getValue().length);
                entry.setCrc(checksum.getValue());
                output.putNextEntry(entry);
                output.write(file.getValue());
            }
        }
        return jar;
    }
}
