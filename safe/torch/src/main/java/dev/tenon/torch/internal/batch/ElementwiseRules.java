package dev.tenon.torch.internal.batch;

import static dev.tenon.batch.UnprovenException.require;

import dev.tenon.batch.AbstractValue;
import dev.tenon.batch.AbstractValue.Count;
import dev.tenon.batch.AxisRules;
import dev.tenon.batch.CountRules;
import dev.tenon.batch.FlowRules;
import dev.tenon.batch.RuleTable;
import dev.tenon.batch.ShapeRules;
import dev.tenon.batch.TensorValue;
import java.util.Collections;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** The rules for operators that work element by element, or along given axes. */
final class ElementwiseRules {
    private static final String BROADCASTING = """
            abs absolute acos acosh addcdiv addcmul angle asin asinh atan atan2 atanh bitwise_and bitwise_not bitwise_or
            bitwise_xor __and__ __or__ __xor__ __lshift__ __rshift__ ceil celu clamp clamp_max clamp_min clip copy copysign
            cos cosh deg2rad digamma elu erf erfc erfinv exp exp2 expm1 fill floor fmax fmin fmod frac gelu hardshrink
            hardsigmoid hardswish hardtanh heaviside hypot isclose isfinite isinf isnan isneginf isposinf leaky_relu lerp
            lgamma log log10 log1p log2 log_sigmoid logaddexp logical_and logical_not logical_or logical_xor logit
            masked_fill maximum minimum mish multiply nan_to_num negative pow rad2deg reciprocal relu relu6 round rsqrt
            rsub selu sgn sigmoid sign signbit silu sin sinc sinh softplus softshrink special_expit sqrt square subtract
            tan tanh threshold true_divide trunc where.self where.Scalar where.ScalarSelf where.ScalarOther xlogy zero
            max.other min.other
            """;

    private ElementwiseRules() {}

    static void addTo(RuleTable<TorchOperands> rules) {
        rules.add(BROADCASTING, in -> ShapeRules.broadcast(in.getAll()));
        rules.add(
                "alias clone contiguous cpu detach lift_fresh lift_fresh_copy resolve_conj resolve_neg",
                in -> in.get(0));
        rules.add("to _to_copy type_as", in -> {
            var _ = in.has("other") ? in.get("other") : null; // Only its dtype is read.
            return in.self();
        });
        rules.add("zeros_like ones_like full_like empty_like dequantize quantize_per_tensor", TorchOperands::self);
        rules.add("dropout alpha_dropout feature_dropout feature_alpha_dropout", in -> {
            require(!in.isTrue("train"));
            return in.self();
        });
        addArithmetic(rules, "add", CountRules::add);
        addArithmetic(rules, "sub", CountRules::subtract);
        addArithmetic(rules, "mul", CountRules::multiply);
        addArithmetic(rules, "floordiv floor_divide", CountRules::floorDivide);
        addArithmetic(rules, "remainder", CountRules::floorModulo);
        rules.add("neg", in -> CountRules.subtract(Count.of(0), in.get(0)));
        rules.add(
                "div divide",
                in -> in.isGiven("rounding_mode")
                                && in.getString("rounding_mode").equals("floor")
                        ? CountRules.floorDivide(in.get(0), in.get(1))
                        : ShapeRules.broadcast(in.getAll()));
        CountRules.forEachComparison(
                List.of("eq", "ne", "lt", "le", "gt", "ge"),
                (name, rule) -> rules.add(name, in -> rule.apply(in.get(0), in.get(1))));
        addAxisOperators(rules);
    }

    private static void addArithmetic(
            RuleTable<TorchOperands> rules, String names, BinaryOperator<AbstractValue> rule) {
        rules.add(
                names,
                in -> rule.apply(
                        in.get(0), in.has("alpha") ? CountRules.multiply(in.get(1), in.get("alpha")) : in.get(1)));
    }

    private static void addAxisOperators(RuleTable<TorchOperands> rules) {
        rules.addWithOutputs(
                "sum mean prod amax amin max min argmax argmin std var var_mean std_mean logsumexp norm linalg_vector_norm nansum nanmean count_nonzero median",
                in -> Collections.nCopies(in.outputCount, reduce(in)));
        rules.add("all", in -> in.has("dim") ? reduce(in) : FlowRules.reduceCondition(in.self(), true));
        rules.add("any", in -> in.has("dim") ? reduce(in) : FlowRules.reduceCondition(in.self(), false));
        rules.addWithOutputs(
                "softmax _softmax _safe_softmax log_softmax _log_softmax cumsum cumprod cummax cummin logcumsumexp sort argsort",
                in -> Collections.nCopies(in.outputCount, AxisRules.mixAlong(in.self(), in.getLong("dim"))));
        rules.add("flip roll", in -> {
            require(in.get("dims").asLongs().length > 0);
            return AxisRules.mixAlong(in.self(), in.get("dims").asLongs());
        });
        rules.add("tril triu", in -> AxisRules.mixAlong(in.self(), -2, -1));
        rules.addWithOutputs(
                "topk", in -> Collections.nCopies(2, AxisRules.resize(in.self(), in.getLong("dim"), in.get("k"))));
        rules.add(
                "glu",
                in -> AxisRules.resize(
                        in.self(),
                        in.getLong("dim"),
                        CountRules.floorDivide(in.self().getSize(in.getLong("dim")), Count.of(2))));
        rules.add(
                "cosine_similarity",
                in -> AxisRules.removeAxis(ShapeRules.broadcast(in.getRange(0, 2)), in.getLong("dim")));
        rules.add("diff", in -> {
            TensorValue joined = AxisRules.concat(
                    Stream.of(in.get("prepend"), in.get(0), in.get("append"))
                            .filter(part -> !part.isNone())
                            .toList(),
                    in.getLong("dim"));
            return AxisRules.resize(
                    joined, in.getLong("dim"), CountRules.subtract(joined.getSize(in.getLong("dim")), in.get("n")));
        });
        rules.add("one_hot", in -> {
            require(in.getLong("num_classes") > 0);
            return AxisRules.insertAxis(in.self(), -1, in.getLong("num_classes"));
        });
    }

    private static TensorValue reduce(TorchOperands in) {
        long[] axes = in.isGiven("dim") ? in.get("dim").asLongs() : new long[0];
        return axes.length == 0
                ? AxisRules.reduceAll(in.self(), in.isTrue("keepdim"))
                : AxisRules.reduce(in.self(), axes, in.isTrue("keepdim"));
    }
}
