package dev.tenon.testing;

/** Chooses between the short form of a test and its full length, which {@code -Dtenon.soak=true} asks for. */
public final class Soak {
    public static final String PROPERTY = "tenon.soak";

    private Soak() {}

    public static boolean isFullLength() {
        return Boolean.getBoolean(PROPERTY);
    }

    public static int rounds(int shortForm, int fullLength) {
        return isFullLength() ? fullLength : shortForm;
    }
}
