package dev.tenon.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.assertj.core.api.Assertions;

/**
 * Runs a main class in a JVM of its own, for whatever could end or pollute this one. The child has this JVM's class
 * path and {@code tenon.*} properties, and a temporary directory to itself.
 */
public final class ChildJvm {
    private static final int SHOWN_CHARACTERS = 6000;

    private final String mainClass;
    private final List<String> flags = new ArrayList<>();
    private final List<String> arguments = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();
    private String classPath = System.getProperty("java.class.path");
    private Duration timeLimit = Soak.isFullLength() ? Duration.ofHours(1) : Duration.ofMinutes(5);

    private ChildJvm(String mainClass) {
        this.mainClass = mainClass;
    }

    public static ChildJvm of(Class<?> mainClass) {
        return of(mainClass.getName());
    }

    public static ChildJvm of(String mainClass) {
        return new ChildJvm(mainClass);
    }

    /** Adds JVM flags, which override the defaults. */
    public ChildJvm flags(String... more) {
        flags.addAll(List.of(more));
        return this;
    }

    public ChildJvm arguments(Object... more) {
        List.of(more).forEach(argument -> arguments.add(argument.toString()));
        return this;
    }

    public ChildJvm environment(String name, String value) {
        environment.put(name, value);
        return this;
    }

    public ChildJvm classPath(String classPath) {
        this.classPath = classPath;
        return this;
    }

    /** After this long the child is killed and the test fails. */
    public ChildJvm timeLimit(Duration timeLimit) {
        this.timeLimit = timeLimit;
        return this;
    }

    /** Runs the child to its end. */
    public Exit run() {
        try (Running child = start()) {
            return child.await();
        }
    }

    public Running start() {
        try {
            Path scratch = Files.createTempDirectory("child-jvm");
            ProcessBuilder builder = new ProcessBuilder(command(scratch))
                    .redirectOutput(scratch.resolve("stdout").toFile())
                    .redirectError(scratch.resolve("stderr").toFile());
            builder.environment().putAll(environment);
            return new Running(builder.start(), scratch, timeLimit);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<String> command(Path scratch) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-CreateCoredumpOnCrash",
                "-XX:ErrorFile=" + scratch.resolve("crash.log"),
                "--enable-native-access=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + Files.createDirectory(scratch.resolve("tmp"))));
        System.getProperties().stringPropertyNames().stream()
                .filter(name -> name.startsWith("tenon."))
                .forEach(name -> command.add("-D" + name + "=" + System.getProperty(name)));
        if (Runtime.version().feature() >= 24) {
            command.add("--sun-misc-unsafe-memory-access=allow");
        }
        command.addAll(flags);
        command.addAll(List.of("-cp", classPath, mainClass));
        command.addAll(arguments);
        return command;
    }

    /** A child that has started. Closing kills it if it still runs. */
    public record Running(Process process, Path scratch, Duration timeLimit) implements AutoCloseable {
        /** Waits until the child has printed {@code text}, or has ended. */
        public void awaitOutput(String text) {
            long start = System.nanoTime();
            while (!read("stdout").contains(text) && !endsWithin(Duration.ofMillis(20))) {
                if (System.nanoTime() - start > timeLimit.toNanos()) {
                    throw new AssertionError("The child didn't print " + text + "\n" + read("stderr"));
                }
            }
        }

        public Exit await() {
            boolean ended = endsWithin(timeLimit);
            Exit exit = new Exit(
                    ended ? process.exitValue() : -1,
                    read("stdout"),
                    read("stderr"),
                    Corpus.list(scratch.resolve("tmp")).stream()
                            .map(file -> file.getFileName().toString())
                            .toList());
            if (!ended) {
                throw new AssertionError("The child still ran after " + timeLimit + ": " + exit);
            }
            return exit;
        }

        @Override
        public void close() {
            process.destroyForcibly().onExit().join();
            org.assertj.core.util.Files.delete(scratch.toFile());
        }

        private boolean endsWithin(Duration time) {
            try {
                return process.waitFor(time.toMillis(), TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new AssertionError("Interrupted while waiting for the child", e);
            }
        }

        private String read(String name) {
            try {
                return new String(Files.readAllBytes(scratch.resolve(name)), UTF_8);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** How a child ended, and the names of the temporary files that it left. */
    public record Exit(int exitCode, String stdout, String stderr, List<String> temporaryFiles) {
        public Exit assertSuccess() {
            Assertions.assertThat(exitCode).withFailMessage(this::toString).isZero();
            return this;
        }

        @Override
        public String toString() {
            return "exit code " + exitCode + "\n--- stdout\n" + shortened(stdout) + "\n--- stderr\n"
                    + shortened(stderr);
        }

        private static String shortened(String text) {
            int half = SHOWN_CHARACTERS / 2;
            return text.length() <= SHOWN_CHARACTERS
                    ? text
                    : text.substring(0, half) + "\n[...]\n" + text.substring(text.length() - half);
        }
    }
}
