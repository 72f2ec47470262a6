package dev.tenon.isolation.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.ErrorCode;
import dev.tenon.support.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Pattern;

/** Copies a worker's output to this process's standard error, and explains its exit from it. Thread-safe. */
final class WorkerOutput {
    /** The JDK adds this to the number of a signal that ended a process. */
    private static final int SIGNAL_OFFSET = 128;

    private static final int SIGKILL = 9;
    private static final int SIGTERM = 15;

    /** Those whose numbers Linux and macOS share. */
    private static final Map<Integer, String> SIGNAL_NAMES =
            Map.of(4, "SIGILL", 6, "SIGABRT", 8, "SIGFPE", SIGKILL, "SIGKILL", 11, "SIGSEGV", SIGTERM, "SIGTERM");

    private static final Pattern REPORT_START = Pattern.compile("# (A fatal error|There is insufficient memory).*");

    /** The lines of the JVM's crash report that give the signal and the frame. */
    private static final Pattern REPORT_CAUSE =
            Pattern.compile("#\\s+(SIG\\w+ |Internal Error|There is insufficient|[CjJVv] ).*");

    private static final Pattern OUT_OF_MEMORY =
            Pattern.compile("insufficient memory|bad_alloc|OutOfMemoryError|[Cc]annot allocate memory");

    private static final int MAX_LINE_COUNT = 3;
    private static final int MAX_LINE_LENGTH = 300;

    private final Deque<String> lastLines = new ArrayDeque<>();
    private final CountDownLatch endLatch = new CountDownLatch(1);
    private boolean hasCrashReport;

    /** Returns at the end of the output. */
    void copyFrom(Process process) {
        try (BufferedReader lines = process.inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (recordLine(line)) {
                    System.err.println(line);
                }
            }
        } catch (IOException _) {
            // The stream is closed when the process is killed.
        } finally {
            endLatch.countDown();
        }
    }

    /** A process that the worker started can keep the output open, hence the timeout. */
    void awaitEnd(long timeoutMillis) {
        var _ = Uninterruptibly.await(endLatch::await, timeoutMillis);
    }

    /** Returns whether to show the line. The crash report goes into an exception. */
    private synchronized boolean recordLine(String line) {
        if (!hasCrashReport && REPORT_START.matcher(line).matches()) {
            hasCrashReport = true;
            lastLines.clear();
        }
        if (hasCrashReport ? REPORT_CAUSE.matcher(line).matches() : !line.isBlank()) {
            String text = hasCrashReport ? line.replaceAll("^#| \\(0x.*", "").replaceAll("\\s+", " ") : line;
            lastLines.add(Text.printable(
                    text.substring(0, Math.min(text.length(), MAX_LINE_LENGTH)).strip()));
            if (lastLines.size() > MAX_LINE_COUNT) {
                lastLines.removeFirst();
            }
        }
        return !hasCrashReport && !line.equals("#");
    }

    synchronized WorkerExit explainExit(int exitCode, int startedCount) {
        int signal = exitCode - SIGNAL_OFFSET;
        if (signal == SIGKILL || signal == SIGTERM) {
            String sender = signal == SIGKILL ? ", from another process or the system's out-of-memory killer" : "";
            return new WorkerExit(
                    ErrorCode.EXECUTION_FAILED, "was killed by " + SIGNAL_NAMES.get(signal) + sender, startedCount);
        }
        String status;
        if (hasCrashReport) {
            status = "crashed";
        } else if (signal > 0) {
            status = "crashed with " + SIGNAL_NAMES.getOrDefault(signal, "signal " + signal);
        } else {
            status = "exited with code " + exitCode;
        }
        // Native code prints one line before it aborts; the lines before that are unrelated.
        String output = signal > 0 && !hasCrashReport ? lastLines.peekLast() : String.join("; ", lastLines);
        String cause = lastLines.isEmpty() ? status : status + ": " + output;
        return new WorkerExit(
                OUT_OF_MEMORY.matcher(cause).find() ? ErrorCode.RESOURCE_EXHAUSTED : ErrorCode.EXECUTION_FAILED,
                cause,
                startedCount);
    }
}
