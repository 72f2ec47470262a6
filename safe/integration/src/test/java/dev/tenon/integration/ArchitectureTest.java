package dev.tenon.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.testing.Corpus;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.constantpool.Utf8Entry;
import java.lang.module.ModuleDescriptor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Reads the constant pools of every module that has been built. */
class ArchitectureTest {
    private static final Pattern TENON_CLASS = Pattern.compile("(dev/tenon(?:/[a-z]\\w*)*)/[A-Z]");

    private static final Map<String, Set<String>> DEPENDENCIES = new TreeMap<>();
    private static final Map<String, Path> OWNERS = new HashMap<>();
    private static final Map<Path, ModuleDescriptor> DESCRIPTORS = new HashMap<>();
    private static final List<Path> REFLECTING_CLASSES = new ArrayList<>();

    @BeforeAll
    static void readModules() throws IOException {
        for (String layer : List.of("raw", "safe")) {
            for (Path module : Corpus.list(Corpus.projectRoot().resolve(layer))) {
                Path classes = module.resolve("target/classes");
                if (Files.isDirectory(classes) && !module.endsWith("testing")) {
                    try (Stream<Path> files = Files.walk(classes)) {
                        for (Path file : files.filter(path -> path.toString().endsWith(".class"))
                                .toList()) {
                            readClass(classes, file);
                        }
                    }
                }
            }
        }
        assertThat(DEPENDENCIES).containsKeys("dev.tenon", "dev.tenon.torch", "dev.tenon.tensorflow");
    }

    private static void readClass(Path classes, Path file) throws IOException {
        if (file.endsWith("module-info.class")) {
            try (InputStream stream = Files.newInputStream(file)) {
                DESCRIPTORS.put(classes, ModuleDescriptor.read(stream));
            }
            return;
        }
        String name = classes.relativize(file.getParent()).toString().replace('/', '.');
        OWNERS.put(name, classes);
        Set<String> dependencies = DEPENDENCIES.computeIfAbsent(name, _ -> new TreeSet<>());
        for (PoolEntry entry : ClassFile.of().parse(file).constantPool()) {
            if (entry instanceof Utf8Entry text) {
                TENON_CLASS
                        .matcher(text.stringValue())
                        .results()
                        .forEach(match -> dependencies.add(match.group(1).replace('/', '.')));
                if (text.equalsString("privateLookupIn") || text.equalsString("setAccessible")) {
                    REFLECTING_CLASSES.add(file);
                }
            }
        }
        dependencies.remove(name);
    }

    @Test
    void noPackageIsOnACycle() {
        assertThat(findCycles(DEPENDENCIES)).isEmpty();
    }

    @Test
    void aCycleIsFound() {
        Map<String, Set<String>> graph = new TreeMap<>(Map.of("a", Set.of("b"), "b", Set.of("c"), "c", Set.of("b")));

        assertThat(findCycles(graph)).containsExactly(List.of("b", "c"));
    }

    @Test
    void noModuleUsesAnotherModulesUnexportedPackage() {
        List<String> violations = new ArrayList<>();
        DEPENDENCIES.forEach((user, used) -> used.stream()
                .filter(name -> !OWNERS.get(user).equals(OWNERS.get(name)) && !isExportedTo(name, user))
                .forEach(name -> violations.add(user + " uses " + name)));

        assertThat(violations).isEmpty();
    }

    @Test
    void nothingBypassesAccessChecks() {
        assertThat(REFLECTING_CLASSES).isEmpty();
    }

    private static boolean isExportedTo(String name, String user) {
        ModuleDescriptor owner = DESCRIPTORS.get(OWNERS.get(name));
        ModuleDescriptor reader = DESCRIPTORS.get(OWNERS.get(user));
        return owner == null
                || owner.exports().stream()
                        .anyMatch(export -> export.source().equals(name)
                                && (!export.isQualified()
                                        || (reader != null && export.targets().contains(reader.name()))));
    }

    private static List<List<String>> findCycles(Map<String, Set<String>> graph) {
        List<List<String>> cycles = new ArrayList<>();
        Set<String> visited = new HashSet<>();
        graph.keySet().forEach(name -> visit(graph, name, new ArrayList<>(), visited, cycles));
        return cycles;
    }

    private static void visit(
            Map<String, Set<String>> graph,
            String name,
            List<String> path,
            Set<String> visited,
            List<List<String>> cycles) {
        if (path.contains(name)) {
            cycles.add(List.copyOf(path.subList(path.indexOf(name), path.size())));
        } else if (visited.add(name)) {
            path.add(name);
            graph.getOrDefault(name, Set.of()).forEach(next -> visit(graph, next, path, visited, cycles));
            path.removeLast();
        }
    }
}
