package dev.tenon.torch.internal.run;

import dev.tenon.torch.internal.boxed.TorchType;
import org.jetbrains.annotations.Nullable;

/** One argument of a function, before it is flattened. */
public record Parameter(
        String name,
        TorchType type,
        boolean hasDefault,
        @Nullable Object defaultValue) {}
