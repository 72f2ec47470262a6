package dev.tenon.torch.internal.export;

import dev.tenon.raw.torch.Extensions;
import dev.tenon.torch.internal.archive.FxNode;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.export.Targets.Translation;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Value;
import java.util.List;
import java.util.Map;

/** Equivalents of the overloads that libtorch's graphs never select, of operators that only Python defines, and of those that only tracing needs. */
final class Substitutes {
    private static final String VIEW_AS_DTYPE = "tenon::view_as_dtype";

    static final Map<String, Translation> ALL = Map.of(
            "aten::view.dtype",
            (scope, node) -> OperatorCall.translate(scope, node, getViewAsDtype()),
            "aten::max.unary_out",
            (scope, node) -> reduceInto(scope, node, "aten::max"),
            "aten::min.unary_out",
            (scope, node) -> reduceInto(scope, node, "aten::min"),
            // torch.tensor(...) exports as these two, which would look like a write to its constant.
            "aten::lift_fresh_copy",
            (scope, node) -> OperatorCall.translate(scope, node, Operator.named("aten::clone")),
            "aten::detach_",
            (scope, node) -> OperatorCall.translate(scope, node, Operator.named("aten::detach")),
            "transformers::grouped_mm_fallback",
            Substitutes::multiplyGroups);

    private Substitutes() {}

    private static synchronized Operator getViewAsDtype() {
        if (Operator.find(VIEW_AS_DTYPE) == null) {
            Extensions.registerViewAsDtype();
        }
        return Operator.named(VIEW_AS_DTYPE);
    }

    private static void reduceInto(Scope scope, FxNode node, String reduction) {
        Value out = scope.call("aten::resize_", scope.tensor(node.argument(1)), List.of());
        Value result = scope.call("aten::copy_", out, scope.call(reduction, scope.tensor(node.argument(0))));
        scope.defineAll(node.outputs(), List.of(result));
    }

    /**
     * The experts of a mixture-of-experts layer. The rows of the input are sorted by expert, and each offset is where
     * one expert's rows end. Rows after the last offset give zeros.
     */
    private static void multiplyGroups(Scope scope, FxNode node) {
        Builder builder = scope.builder();
        Value input = scope.tensor(node.argument(0));
        Value weights = scope.tensor(node.argument(1));
        Value offsets = scope.tensor(node.argument(2));

        Value products = builder.list(TorchType.TENSOR, List.of());
        Value groupCount = builder.call("aten::size.int", offsets, 0L);
        Value rowCount = builder.repeat(groupCount, builder.constant(0L), (body, group, start) -> {
            Value end = body.call("aten::Int.Tensor", body.call("aten::select.int", offsets, 0L, group));
            Value rows = body.call("aten::slice.Tensor", input, 0L, start, end);
            body.call(
                    "aten::append.t",
                    products,
                    body.call("aten::mm", rows, body.call("aten::select.int", weights, 0L, group)));
            return end;
        });
        List<Value> restShape = List.of(
                builder.call("aten::sub.int", builder.call("aten::size.int", input, 0L), rowCount),
                builder.call("aten::size.int", weights, 2L));
        builder.call("aten::append.t", products, builder.call("aten::new_zeros", input, restShape));
        scope.defineAll(node.outputs(), List.of(builder.call("aten::cat", products)));
    }
}
