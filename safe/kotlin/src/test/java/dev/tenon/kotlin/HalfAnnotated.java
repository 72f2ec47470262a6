package dev.tenon.kotlin;

import java.util.List;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/** Each way of leaving a platform type, to show that the probe finds it. */
public interface HalfAnnotated {
    String FIELD = String.valueOf(1);

    String result();

    void parameter(String value);

    @NotNull
    List<String> typeArgument();

    String @NotNull [] arrayElement();

    @NotNull
    List<@Nullable String> sound(@NotNull String @Nullable [] values, long @NotNull ... shape);
}
