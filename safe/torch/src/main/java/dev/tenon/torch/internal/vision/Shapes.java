package dev.tenon.torch.internal.vision;

import java.util.Arrays;

/** Checks of a kernel's arguments. */
final class Shapes {
    /** Matches any size. */
    static final long ANY = -1;

    private Shapes() {}

    /** Returns {@code actual}. */
    static long[] requireShape(String parameter, long[] actual, long... expected) {
        boolean matches = actual.length == expected.length;
        for (int axis = 0; matches && axis < actual.length; axis++) {
            matches = expected[axis] == ANY || expected[axis] == actual[axis];
        }
        if (!matches) {
            throw new IllegalArgumentException(parameter + " has shape " + Arrays.toString(actual) + ", but must have "
                    + Arrays.toString(expected).replace("-1", "?"));
        }
        return actual;
    }

    static int requireAtLeast(String parameter, long value, int minimum) {
        if (value < minimum || value > Integer.MAX_VALUE) {
            throw new IllegalArgumentException(
                    parameter + " is " + value + ", but must be from " + minimum + " to " + Integer.MAX_VALUE);
        }
        return (int) value;
    }
}
