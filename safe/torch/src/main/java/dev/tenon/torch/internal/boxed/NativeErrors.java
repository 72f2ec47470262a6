package dev.tenon.torch.internal.boxed;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jetbrains.annotations.Nullable;

/** Turns libtorch's messages round: the cause first, then the model's own line, and no frames. */
public final class NativeErrors {
    private static final String INTERPRETER = "The following operation failed in the TorchScript interpreter";
    private static final String ORIGINAL_CODE = "Traceback of TorchScript, original code";
    private static final String MARKER = "<--- HERE";

    /** The only lines of a traceback that start with a dotted name and a colon are its causes. */
    private static final Pattern CAUSE = Pattern.compile("^(?:builtins\\.)?([A-Za-z_][\\w.]*): ", Pattern.MULTILINE);

    private static final Pattern SCRIPTED_FRAME = Pattern.compile("  File \"(.*)\", line (\\d+).*");
    private static final Pattern TRACED_FRAME = Pattern.compile("(\\S.*)\\((\\d+)\\): \\S+");
    private static final Pattern TORCH_ITSELF = Pattern.compile("(.*[/\\\\])?torch[/\\\\](nn|jit|_|functional).*");
    private static final Pattern ENFORCE_PREFIX = Pattern.compile("^\\[enforce fail at [^]]*] [^.]*\\. ");

    private NativeErrors() {}

    public static TenonException explain(String report) {
        String message = withoutFrames(report);
        Matcher cause = CAUSE.matcher(message);
        if (message.startsWith(INTERPRETER) && cause.find()) {
            String text = tidy(message.substring(cause.end()));
            String named = cause.group(1).equals("RuntimeError") ? text : cause.group(1) + ": " + text;
            message = named + place(message.substring(0, cause.start()));
        } else {
            message = tidy(message);
        }
        boolean exhausted = message.contains("can't allocate memory")
                || message.contains("std::bad_alloc")
                || message.contains("than a Java array");
        return new TenonException(exhausted ? ErrorCode.RESOURCE_EXHAUSTED : ErrorCode.EXECUTION_FAILED, message);
    }

    private static String withoutFrames(String report) {
        int frames = report.indexOf("\nException raised from ");
        return (frames < 0 ? report : report.substring(0, frames)).strip();
    }

    private static String tidy(String cause) {
        return ENFORCE_PREFIX.matcher(cause.strip()).replaceFirst("");
    }

    /** The innermost frame of the author's code. A traced model has only its file and line, so the rest is added. */
    private static String place(String traceback) {
        int split = Math.max(0, traceback.indexOf(ORIGINAL_CODE));
        List<String> original = traceback.substring(split).lines().toList();
        String scripted = innermostScripted(original);
        if (scripted != null) {
            return scripted;
        }
        String saved = innermostScripted(traceback.substring(0, split).lines().toList());
        for (String line : original) {
            Matcher frame = TRACED_FRAME.matcher(line);
            if (frame.matches() && !TORCH_ITSELF.matcher(frame.group(1)).matches()) {
                return "\n  at " + frame.group(1) + ":" + frame.group(2) + (saved == null ? "" : saved);
            }
        }
        return saved == null ? "" : saved;
    }

    private static @Nullable String innermostScripted(List<String> lines) {
        String found = null;
        String frame = null;
        boolean own = false;
        for (int i = 0; i < lines.size(); i++) {
            Matcher start = SCRIPTED_FRAME.matcher(lines.get(i));
            if (start.matches()) {
                frame = start.group(1) + ":" + start.group(2);
                own = !TORCH_ITSELF.matcher(start.group(1)).matches();
            } else if (frame != null && lines.get(i).endsWith(MARKER) && (own || found == null)) {
                found = "\n  at " + frame + ": " + firstMarkedLine(lines, i);
            }
        }
        return found;
    }

    /** Tildes underline each line of the failing expression. */
    private static String firstMarkedLine(List<String> lines, int marker) {
        int underline = marker;
        while (underline > 2 && lines.get(underline - 2).strip().matches("~+")) {
            underline -= 2;
        }
        return lines.get(underline - 1).strip();
    }
}
