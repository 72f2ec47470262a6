package dev.tenon.torch.internal.guard;

import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jetbrains.annotations.Nullable;

/** Builds the checks of one operator's node, before it. */
record GuardBuilder(Node node, Builder builder) {
    boolean has(String argument) {
        return Objects.requireNonNull(node.schema()).indexOf(argument) >= 0;
    }

    Value input(String argument) {
        return node.input(argument);
    }

    Value call(String operator, @Nullable Object... arguments) {
        return builder.call(operator, arguments);
    }

    void when(Value condition, Consumer<GuardBuilder> check) {
        if (!Boolean.FALSE.equals(condition.literal())) {
            builder.when(condition, then -> check.accept(new GuardBuilder(node, then)));
        }
    }

    /** Checks an argument unless the schema lacks it or it is None. */
    void whenPresent(String argument, BiConsumer<GuardBuilder, Value> check) {
        if (!has(argument) || input(argument).isNone()) {
            return;
        }
        Value value = input(argument);
        if (value.kind() == TorchType.Kind.OPTIONAL) {
            when(
                    call("aten::__isnot__", value, builder.constant(null)),
                    then -> check.accept(then, then.builder.present(value)));
        } else {
            check.accept(this, value);
        }
    }

    /** Fails the call unless the condition holds. Each {@code {}} in the format takes one of the details. */
    void require(Value condition, String format, Value... details) {
        builder.when(not(condition), failed -> {
            List<Value> parts = new ArrayList<>(List.of(failed.constant(format)));
            parts.addAll(List.of(details));
            failed.raise(failed.bare("aten::format", parts).addOutput(TorchType.STRING));
        });
    }

    Value getItem(Value list, long index) {
        return call("aten::__getitem__.t", list, index);
    }

    Value getShape(Value tensor) {
        return call("aten::size", tensor);
    }

    Value getRank(Value tensor) {
        return call("aten::dim", tensor);
    }

    Value getSize(Value tensor, long axis) {
        return call("aten::size.int", tensor, axis);
    }

    Value countElements(Value tensor) {
        return call("aten::numel", tensor);
    }

    Value isEqual(Value first, Object second) {
        return call("aten::eq.int", first, second);
    }

    /** Whether every element of a bool tensor is true. */
    Value isAll(Value tensor) {
        return call("aten::Bool.Tensor", call("aten::all", tensor));
    }

    /** Whether every element is from {@code min} to {@code max}, which NaN is not. */
    Value isWithin(Value tensor, Object min, Object max) {
        return call("aten::equal", call("aten::clamp", tensor, min, max), tensor);
    }

    Value not(Value condition) {
        return call("aten::__not__", condition);
    }

    Value and(Value first, Value second) {
        return call("aten::__and__.bool", first, second);
    }

    Value or(Value first, Value second) {
        return call("aten::__or__.bool", first, second);
    }
}
