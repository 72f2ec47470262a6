package dev.tenon.torch.internal.export;

import dev.tenon.support.Text;
import dev.tenon.torch.internal.archive.FxNode;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.export.Targets.Translation;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Value;
import java.util.Map;

/** The checks in an export. As operators they have no result, so libtorch would remove them as dead code. */
final class Assertions {
    /** Dtypes follow from the inputs, which are checked, and each range is also stated as an assertion. */
    private static final Translation REDUNDANT = (scope, node) -> {};

    static final Map<String, Translation> ALL = Map.of(
            "aten::_assert_scalar",
            Assertions::require,
            "aten::_assert_async",
            Assertions::require,
            "aten::_assert_async.msg",
            Assertions::require,
            "aten::_assert_tensor_metadata",
            REDUNDANT,
            "aten::sym_constrain_range",
            REDUNDANT,
            "aten::sym_constrain_range_for_size",
            REDUNDANT);

    private Assertions() {}

    private static void require(Scope scope, FxNode node) {
        Builder builder = scope.builder();
        String message =
                node.literal("assert_msg") instanceof String text ? Text.printable(text) : "an assertion failed";
        String place = node.metadata().place();
        Value holds = Numbers.convert(builder, scope.value(node.argument(0)), TorchType.BOOL);
        builder.when(
                builder.call("aten::__not__", holds),
                failed -> failed.raise(place.isEmpty() ? message : message + "\n  at " + place));
    }
}
