package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.TenonException;
import dev.tenon.support.Lifetime;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.Objects;
import org.jetbrains.annotations.NotNull;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point: runs a subcommand, and turns a failure into a short message and an exit code. */
@Command(
        name = "tenon",
        description = "Inspects, runs, verifies and times TensorFlow and PyTorch models, and embeds text.",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpAutoWidth = true,
        scope = ScopeType.INHERIT)
public final class Main {
    static final int OK = 0;
    static final int CHECK_FAILED = 1;
    static final int BAD_ARGUMENT = 2;
    static final int FAILED = 3;

    private static final int MAX_MESSAGE_LINES = 4;

    private Main() {}

    /** Runs the command and exits. */
    public static void main(@NotNull String @NotNull [] arguments) {
        Terminal terminal = new Terminal(
                System.in,
                utf8(FileDescriptor.out),
                utf8(FileDescriptor.err),
                Boolean.getBoolean("tenon.cli.terminal"));
        System.exit(run(terminal, arguments));
    }

    static int run(Terminal terminal, String... arguments) {
        CommandLine command = new CommandLine(new Main())
                .addSubcommand(new Inspect(terminal))
                .addSubcommand(new Run(terminal))
                .addSubcommand(new Embed(terminal))
                .addSubcommand(new Verify(terminal))
                .addSubcommand(new Bench(terminal))
                .addSubcommand(new Doctor(terminal))
                .setExpandAtFiles(false)
                .setOut(terminal.stdout())
                .setErr(terminal.stderr())
                .setParameterExceptionHandler((mistake, ignored) -> explainUsage(terminal, mistake))
                .setExecutionExceptionHandler((failure, ignored, parsed) -> explain(terminal, failure));
        command.getCommandSpec().version(version());
        command.getSubcommands().values().forEach(sub -> sub.getCommandSpec().version(version()));
        if (arguments.length == 0) {
            command.usage(terminal.stderr());
            return BAD_ARGUMENT;
        }
        try {
            int exitCode = command.execute(arguments);
            if (terminal.stdout().checkError()) {
                terminal.note("tenon: the results could not be written to stdout");
                return FAILED;
            }
            return exitCode;
        } catch (OutOfMemoryError e) {
            terminal.note("tenon: out of memory; give the JVM more, such as TENON_OPTS=-Xmx16g");
            return FAILED;
        }
    }

    static String version() {
        return "Tenon "
                + Objects.requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(not packaged)");
    }

    private static int explainUsage(Terminal terminal, ParameterException mistake) {
        terminal.note("tenon: " + mistake.getMessage());
        UnmatchedArgumentException.printSuggestions(mistake, terminal.stderr());
        terminal.note("See '" + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
        return BAD_ARGUMENT;
    }

    private static int explain(Terminal terminal, Exception failure) {
        boolean badArgument = failure instanceof IllegalArgumentException;
        String message = badArgument || failure instanceof TenonException ? failure.getMessage() : failure.toString();
        ("tenon: " + ModelOptions.withFlagNames(String.valueOf(message)))
                .lines()
                .limit(MAX_MESSAGE_LINES)
                .forEach(terminal::note);
        if (Boolean.getBoolean(Lifetime.DEBUG_PROPERTY)) {
            failure.printStackTrace(terminal.stderr());
        }
        return badArgument ? BAD_ARGUMENT : FAILED;
    }

    private static PrintWriter utf8(FileDescriptor stream) {
        return new PrintWriter(new BufferedWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8)), true);
    }
}
