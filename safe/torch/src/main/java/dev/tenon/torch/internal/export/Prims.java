package dev.tenon.torch.internal.export;

import dev.tenon.DType;
import dev.tenon.support.Names;
import dev.tenon.torch.internal.archive.FxNode;
import dev.tenon.torch.internal.archive.Operand;
import dev.tenon.torch.internal.archive.Refusals;
import dev.tenon.torch.internal.archive.TensorMeta;
import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.export.Targets.Translation;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jetbrains.annotations.Nullable;

/** The {@code prims} operators, which decompositions leave behind. Only Python registers them. */
final class Prims {
    static final Map<String, Translation> ALL = new HashMap<>();

    /** The ATen operators that take the same leading arguments as the prim of their name. */
    private static final String NAMESAKES = "abs acos acosh asin asinh atan atanh cos cosh bitwise_not ceil digamma erf"
            + " erfc exp exp2 expm1 floor imag isfinite lgamma log log1p log2 log10 real reciprocal neg round rsqrt sign"
            + " signbit sin sinh sqrt tan tanh trunc conj conj_physical atan2 gcd hypot igamma igammac nextafter fmax fmin"
            + " maximum minimum clone cat reshape as_strided amax amin item add.Tensor sub.Tensor mul.Tensor fmod.Tensor"
            + " remainder.Tensor eq.Tensor ne.Tensor ge.Tensor gt.Tensor le.Tensor lt.Tensor bitwise_and.Tensor"
            + " bitwise_or.Tensor bitwise_xor.Tensor pow.Tensor_Tensor where.self squeeze.dims fill.Scalar";

    static {
        for (String operator : NAMESAKES.split(" ", -1)) {
            rename(operator.replaceFirst("\\..*", ""), operator);
        }
        Map.of(
                        "view_of", "alias",
                        "transpose", "permute",
                        "rev", "flip",
                        "erf_inv", "erfinv",
                        "ndtri", "special_ndtri",
                        "bessel_i0", "i0",
                        "collapse", "flatten.using_ints",
                        "collapse_view", "flatten.using_ints",
                        "shift_left", "bitwise_left_shift.Tensor",
                        "shift_right_arithmetic", "bitwise_right_shift.Tensor")
                .forEach(Prims::rename);
        lower("convert_element_type", Prims::convert);
        lower("device_put", call -> call.scope.call("aten::clone", call.argument(0)));
        lower(
                "sum",
                call -> call.scope.call(
                        "aten::sum.dim_IntList", call.argument(0), call.argument(1), false, call.dtype()));
        lower(
                "var",
                call -> call.scope.call(
                        "aten::var.correction", call.argument(0), call.argument(1), call.named("correction", 1L)));
        lower(
                "split_dim",
                call -> call.scope.call("aten::unflatten.int", call.argument(0), call.argument(1), call.split()));
        lower("iota", Prims::iota);
        lower("broadcast_in_dim", Prims::broadcast);
        ALL.put("prims::div", Prims::divide);
    }

    private final Scope scope;
    private final FxNode node;

    private Prims(Scope scope, FxNode node) {
        this.scope = scope;
        this.node = node;
    }

    private static void rename(String prim, String operator) {
        ALL.put("prims::" + prim, (scope, node) -> callByPosition(scope, node, "aten::" + operator, node.arguments()));
    }

    private static void lower(String prim, Function<Prims, Value> lowering) {
        ALL.put(
                "prims::" + prim,
                (scope, node) -> scope.defineAll(node.outputs(), List.of(lowering.apply(new Prims(scope, node)))));
    }

    private static void callByPosition(Scope scope, FxNode node, String name, List<Operand> arguments) {
        Operator operator = Operator.named(name);
        List<FxNode.Input> inputs = new ArrayList<>();
        for (int i = 0;
                i < Math.min(arguments.size(), operator.schema().arguments().size());
                i++) {
            inputs.add(new FxNode.Input(operator.schema().arguments().get(i).name(), arguments.get(i)));
        }
        OperatorCall.translate(scope, new FxNode(node.target(), inputs, node.outputs(), node.metadata()), operator);
    }

    /** Integers divide as in C. */
    private static void divide(Scope scope, FxNode node) {
        DType dtype = new Prims(scope, node).result().javaType();
        boolean whole = dtype != null && dtype.isInteger();
        List<Operand> arguments =
                List.of(node.argument(0), node.argument(1), new Operand.Literal(whole ? "trunc" : null));
        callByPosition(scope, node, "aten::div.Tensor_mode", arguments);
    }

    private Value convert() {
        return scope.call("aten::to.dtype", argument(0), dtype(), false, true);
    }

    private Value iota() {
        Value steps = scope.call("aten::arange", argument(0), dtype(), null, Boxed.Device.CPU);
        return scope.call(
                "aten::add.Scalar", scope.call("aten::mul.Scalar", steps, named("step", 1L)), named("start", 0L));
    }

    /** The last argument says where the input's axes lie among the result's. */
    private Value broadcast() {
        List<Operand> kept = node.argument(2).leaves().toList();
        Value view = scope.tensor(node.argument(0));
        for (long axis = 0; axis < result().sizes().size(); axis++) {
            if (!kept.contains(new Operand.Literal(axis))) {
                view = scope.call("aten::unsqueeze", view, axis);
            }
        }
        return scope.call("aten::expand", view, argument(1));
    }

    private List<Object> split() {
        return List.of(scope.value(node.argument(2)), -1L);
    }

    private @Nullable Object argument(int position) {
        return scope.resolve(node.argument(position));
    }

    private @Nullable Object named(String name, long fallback) {
        return scope.resolve(Objects.requireNonNullElse(node.argument(name), new Operand.Literal(fallback)));
    }

    private long dtype() {
        return result().scalarType();
    }

    private TensorMeta result() {
        if (node.outputs().size() == 1 && node.outputs().get(0) instanceof Operand.Ref ref) {
            return scope.graph().tensor(ref.name());
        }
        throw Refusals.corrupt(Names.quote(node.target()) + " doesn't have one result");
    }
}
