package dev.tenon.tensorflow.internal;

import dev.tenon.raw.tensorflow.TF_Code;
import java.io.Serial;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jetbrains.annotations.Nullable;

/**
 * Carries a kernel's exception to the call that fails because of it. Only a status's message gets through TensorFlow,
 * so the exception waits here and the message has a ticket for it.
 */
public final class KernelFailures {
    private static final Pattern TICKET = Pattern.compile("<java:([0-9a-f]{16})>");
    /** Some are never asked for: a step reports one failure of several. */
    private static final int MAX_WAITING = 1024;

    private static final Map<String, Throwable> WAITING = new LinkedHashMap<>();

    private KernelFailures() {}

    /** From a kernel of Tenon's own, which the user has never heard of: the message is reported by itself. */
    public static final class Refusal extends RuntimeException {
        @Serial
        private static final long serialVersionUID = 1L;

        private final int code;

        public Refusal(String message) {
            this(TF_Code.TF_INVALID_ARGUMENT, message);
        }

        /** {@code code} is a {@link TF_Code}. */
        public Refusal(int code, String message) {
            super(message);
            this.code = code;
        }

        public int code() {
            return code;
        }
    }

    /** Returns the ticket to put in the message. */
    public static String deposit(Throwable failure) {
        String number = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
        synchronized (WAITING) {
            if (WAITING.size() == MAX_WAITING) {
                WAITING.remove(WAITING.keySet().iterator().next());
            }
            WAITING.put(number, failure);
        }
        return "<java:" + number + ">";
    }

    static @Nullable Throwable redeem(String message) {
        Matcher ticket = TICKET.matcher(message);
        if (!ticket.find()) {
            return null;
        }
        synchronized (WAITING) {
            return WAITING.remove(ticket.group(1));
        }
    }

    static String withoutTicket(String message) {
        return TICKET.matcher(message).replaceAll("");
    }
}
