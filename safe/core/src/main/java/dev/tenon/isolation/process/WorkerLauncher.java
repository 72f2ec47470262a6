package dev.tenon.isolation.process;

import dev.tenon.isolation.protocol.WorkerFiles;
import dev.tenon.support.Host;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Starts the workers of one model, all with the system properties that held at its load. Immutable. */
public final class WorkerLauncher {
    private static final Pattern FORWARDED_PROPERTY =
            Pattern.compile("(tenon|org\\.bytedeco)\\..*|java\\.io\\.tmpdir|java\\.library\\.path|user\\.home");

    /** They would give the worker the application's agents, debug ports and heap size. */
    private static final List<String> REMOVED_VARIABLES =
            List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    private static final long INITIAL_HEAP_BYTES = 32L << 20;
    private static final long MAX_HEAP_BYTES = 1L << 40;

    private final WorkerFiles files;
    private final long memoryLimit;
    private final Path crashLog;
    private final Path argumentFile;
    private final byte[] argumentBytes;

    /** A {@code memoryLimit} of 0 means none. */
    public WorkerLauncher(WorkerFiles files, long memoryLimit) {
        this.files = files;
        this.memoryLimit = memoryLimit;
        this.crashLog = files.dataDirectory().resolve("crash.log");
        this.argumentFile = files.dataDirectory().resolve("arguments");
        // In a file, because a class path can exceed the length of a command line.
        this.argumentBytes = createArguments().stream()
                .map(WorkerLauncher::quoteArgument)
                .collect(Collectors.joining("\n"))
                .getBytes(Charset.forName(System.getProperty("native.encoding")));
    }

    /** The previous worker must have ended. */
    public WorkerProcess start() throws IOException {
        Files.deleteIfExists(files.getSocket());
        Files.deleteIfExists(crashLog);
        Files.write(argumentFile, argumentBytes);
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        ProcessBuilder builder = new ProcessBuilder(java, "@" + argumentFile).redirectErrorStream(true);
        builder.environment().keySet().removeAll(REMOVED_VARIABLES);
        return WorkerProcess.monitor(builder.start(), files, memoryLimit);
    }

    private List<String> createArguments() {
        List<String> arguments = new ArrayList<>(List.of(
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-XX:+DisableAttachMechanism",
                "-XX:-CreateCoredumpOnCrash",
                "-XX:ErrorFile=" + crashLog.toString().replace("%", "%%"),
                "-XX:ActiveProcessorCount=" + Host.CORES,
                "-Xms" + INITIAL_HEAP_BYTES,
                memoryLimit == 0
                        ? "-XX:MaxRAMPercentage=75"
                        : "-Xmx" + Math.clamp(memoryLimit, INITIAL_HEAP_BYTES, MAX_HEAP_BYTES)));
        System.getProperties().stringPropertyNames().stream()
                .filter(FORWARDED_PROPERTY.asMatchPredicate())
                .forEach(name -> arguments.add("-D" + name + "=" + System.getProperty(name)));
        Stream.of(System.getProperty("tenon.worker.jvmOptions", "").split("\\s+"))
                .filter(option -> !option.isEmpty())
                .forEach(arguments::add);
        arguments.addAll(WorkerClassPath.createArguments());
        arguments.add(files.dataDirectory().toString());
        arguments.add(files.memoryDirectory().toString());
        arguments.add(Long.toString(memoryLimit));
        return arguments;
    }

    private static String quoteArgument(String argument) {
        return '"'
                + argument.replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                + '"';
    }
}
