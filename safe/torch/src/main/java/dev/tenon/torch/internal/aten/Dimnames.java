package dev.tenon.torch.internal.aten;

import dev.tenon.support.Names;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jetbrains.annotations.Nullable;

/** The names of dimensions. */
public final class Dimnames {
    private static final int MAX_LENGTH = 200;
    private static final String WILDCARD = "*";

    private Dimnames() {}

    /** Returns a name that libtorch accepts. */
    public static String check(String name) {
        boolean valid = !name.isEmpty() && name.length() <= MAX_LENGTH;
        for (int i = 0; valid && i < name.length(); i++) {
            char c = name.charAt(i);
            valid = c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (i > 0 && c >= '0' && c <= '9');
        }
        if (!valid) {
            throw new IllegalArgumentException(Names.quote(name) + " can't name a dimension: a name is up to "
                    + MAX_LENGTH + " ASCII letters, digits and underscores, and doesn't start with a digit");
        }
        return name;
    }

    /** Such as {@code (N, *)}. */
    public static String describe(List<@Nullable String> names) {
        return names.stream()
                .map(name -> Objects.requireNonNullElse(name, WILDCARD))
                .collect(Collectors.joining(", ", "(", ")"));
    }

    /** As an operator takes it. */
    public static String boxed(@Nullable String name) {
        return "dimname::" + (name == null ? WILDCARD : check(name));
    }
}
