package dev.tenon.tensorflow.internal;

import java.util.Set;

/** Lets a long list of ops be written as text, several to a line. */
public final class OpNames {
    private OpNames() {}

    public static Set<String> of(String text) {
        return Set.of(text.strip().split("\\s+"));
    }
}
