package dev.tenon.support;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Messages about names that don't exist. */
public final class Names {
    private static final int MAX_LISTED = 100;
    private static final int MAX_LENGTH = 200;

    private Names() {}

    /** Such as {@code no input 'agee' (did you mean 'age'?); the inputs are [age, city]}. */
    public static String unknown(String kind, String name, Collection<String> valid) {
        String hint = nearest(name, valid, 1).stream()
                .map(near -> " (did you mean " + quote(near) + "?)")
                .collect(Collectors.joining());
        return "no " + kind + " " + quote(name) + hint + "; the " + kind + "s are " + list(valid);
    }

    /** Up to {@code count} names that are close to {@code name}, the closest first. */
    public static List<String> nearest(String name, Collection<String> valid, int count) {
        String wanted = comparable(name);
        int tolerance = Math.max(2, wanted.length() / 2);
        return valid.stream()
                .map(candidate -> Map.entry(candidate, distance(wanted, comparable(candidate))))
                .filter(entry -> entry.getValue() <= tolerance
                        || comparable(entry.getKey()).contains(wanted))
                .sorted(Comparator.comparing(Map.Entry<String, Integer>::getValue)
                        .thenComparing(Map.Entry::getKey))
                .limit(count)
                .map(Map.Entry::getKey)
                .toList();
    }

    public static String quote(String name) {
        return "'" + shown(name) + "'";
    }

    public static String list(Collection<String> names) {
        String end = names.size() > MAX_LISTED ? ", and " + (names.size() - MAX_LISTED) + " more]" : "]";
        return names.stream().limit(MAX_LISTED).map(Names::shown).collect(Collectors.joining(", ", "[", end));
    }

    private static String shown(String name) {
        return Text.printable(name.length() > MAX_LENGTH ? name.substring(0, MAX_LENGTH) + "..." : name);
    }

    private static String comparable(String name) {
        return name.substring(0, Math.min(name.length(), MAX_LENGTH)).toLowerCase(Locale.ROOT);
    }

    /** Levenshtein's distance, a row at a time. */
    private static int distance(String from, String to) {
        int[] row = new int[to.length() + 1];
        for (int j = 0; j < row.length; j++) {
            row[j] = j;
        }
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j < row.length; j++) {
                int substituted = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(substituted, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
