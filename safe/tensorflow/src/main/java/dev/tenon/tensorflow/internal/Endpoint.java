package dev.tenon.tensorflow.internal;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A reference to a node's output, as a NodeDef writes its inputs: {@code node}, {@code node:1} or {@code ^node} in a
 * graph, and also {@code node:output:1} in a function.
 *
 * @param argument the name of the op's output, in a function; otherwise empty
 * @param index -1 for a control dependency
 */
public record Endpoint(String node, String argument, int index) {
    private static final Pattern OUTPUT = Pattern.compile("([^:]*)(?::(\\w+))?:(\\d{1,9})");

    public static Endpoint parse(String reference) {
        if (reference.startsWith("^")) {
            return new Endpoint(reference.substring(1), "", -1);
        }
        if (reference.indexOf(':') < 0) {
            return new Endpoint(reference, "", 0);
        }
        Matcher parts = OUTPUT.matcher(reference);
        return parts.matches()
                ? new Endpoint(
                        parts.group(1), parts.group(2) == null ? "" : parts.group(2), Integer.parseInt(parts.group(3)))
                : new Endpoint(reference, "", 0);
    }

    public boolean isControl() {
        return index < 0;
    }
}
