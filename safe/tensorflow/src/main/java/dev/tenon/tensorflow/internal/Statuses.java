package dev.tenon.tensorflow.internal;

import static dev.tenon.raw.tensorflow.CoreApi.TF_DeleteStatus;
import static dev.tenon.raw.tensorflow.CoreApi.TF_GetCode;
import static dev.tenon.raw.tensorflow.CoreApi.TF_Message;
import static dev.tenon.raw.tensorflow.CoreApi.TF_NewStatus;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.raw.tensorflow.TF_Code;
import dev.tenon.raw.tensorflow.TF_Status;
import dev.tenon.support.Text;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jetbrains.annotations.Nullable;

/** Turns TensorFlow's statuses into {@link TenonException}s. */
public final class Statuses {
    private static final int MAX_MESSAGE = 16_000;
    /** Tags such as <code>{{node Add}}</code>, which Python replaces with source locations. */
    private static final Pattern FUNCTION_TAG = Pattern.compile("\\{\\{function_node [^}]*}} ?");

    private static final Pattern NODE_TAG = Pattern.compile("\\{\\{([^{}]*)}}");

    private Statuses() {}

    /** Makes a C API call that returns something when it succeeds. */
    public static <T> T call(Function<TF_Status, @Nullable T> function) {
        TF_Status status = TF_NewStatus();
        try {
            T result = function.apply(status);
            check(status);
            return Objects.requireNonNull(result);
        } finally {
            TF_DeleteStatus(status);
        }
    }

    /** Makes a C API call that returns nothing. */
    public static void run(Consumer<TF_Status> function) {
        call(status -> {
            function.accept(status);
            return status;
        });
    }

    public static void check(TF_Status status) {
        int code = TF_GetCode(status);
        if (code != TF_Code.TF_OK) {
            throw exception(code, Objects.requireNonNullElse(TF_Message(status), ""));
        }
    }

    /** Checks what a glue function returned. */
    public static void check(byte @Nullable [] failure) {
        if (failure != null) {
            throw exception(failure[0], new String(failure, 1, failure.length - 1, UTF_8));
        }
    }

    /** For a C++ exception, which JavaCPP throws as a {@link RuntimeException}. */
    public static TenonException wrapNativeException(RuntimeException fromCpp) {
        return new TenonException(ErrorCode.EXECUTION_FAILED, "the kernel threw " + fromCpp.getMessage(), fromCpp);
    }

    private static TenonException exception(int code, String message) {
        return new TenonException(
                errorCode(code), readable(KernelFailures.withoutTicket(message)), KernelFailures.redeem(message));
    }

    private static ErrorCode errorCode(int code) {
        return switch (code) {
            case TF_Code.TF_CANCELLED -> ErrorCode.CANCELLED;
            case TF_Code.TF_DEADLINE_EXCEEDED -> ErrorCode.DEADLINE_EXCEEDED;
            case TF_Code.TF_RESOURCE_EXHAUSTED -> ErrorCode.RESOURCE_EXHAUSTED;
            case TF_Code.TF_UNIMPLEMENTED -> ErrorCode.UNSUPPORTED_OPERATION;
            case TF_Code.TF_DATA_LOSS -> ErrorCode.CORRUPT_FILE;
            default -> ErrorCode.EXECUTION_FAILED;
        };
    }

    /** Messages quote the model and its inputs, so they are escaped and cut. */
    private static String readable(String message) {
        String text = message.length() > MAX_MESSAGE ? message.substring(0, MAX_MESSAGE) + "..." : message;
        // True of TensorFlow's queue, but a scope clears the error.
        text = text.replaceFirst("Encountered when executing an operation using EagerExecutor.*", "");
        text = NODE_TAG.matcher(FUNCTION_TAG.matcher(text).replaceAll("")).replaceAll("$1");
        return text.strip()
                .lines()
                .map(line -> Text.printable(line.replace('\t', ' ')))
                .collect(Collectors.joining("\n"));
    }
}
