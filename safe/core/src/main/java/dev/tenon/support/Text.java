package dev.tenon.support;

/** Makes text from files and callers safe to show. */
public final class Text {
    private Text() {}

    /** Escapes whatever a terminal or log would act on: control codes, line breaks and changes of direction. */
    public static String printable(String text) {
        StringBuilder result = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Character.isISOControl(c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069)) {
                result.append(String.format("\\u%04x", (int) c));
            } else {
                result.append(c);
            }
        }
        return result.toString();
    }
}
