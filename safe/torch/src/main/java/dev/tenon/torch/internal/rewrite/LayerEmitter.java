package dev.tenon.torch.internal.rewrite;

import dev.tenon.DType;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.function.Function;

/** Puts prepacked layers into one graph, each together with the activation or residual sum that follows it. */
final class LayerEmitter {
    private final FunctionGraph function;
    private final boolean bfloat16;
    private final boolean unusualTensors;

    LayerEmitter(FunctionGraph function, boolean bfloat16) {
        this.function = function;
        this.bfloat16 = bfloat16;
        unusualTensors = function.hasUnusualTensors();
    }

    /** Replaces a layer's node, whose first input is the layer's. */
    void replace(Node node, Layer layer) {
        Builder build = Builder.before(node);
        Value input = node.input(0);
        Node next = function.epilogues().remove(node);
        Activation activation = next == null ? null : Activation.of(next);
        Value addend = next == null ? null : Dataflow.otherAddend(next, node.output());
        Value result;
        if (next != null && activation != null) {
            result = build.choose(
                    takesFastPath(build, layer, input),
                    side -> fast(side, layer, input, activation),
                    side -> activation.call(side, layer.plain(side, input), false));
        } else if (next != null && addend != null) {
            result = withResidual(build, layer, node, next, addend);
        } else {
            node.replaceWith(alone(build, layer, input));
            return;
        }
        next.replaceWith(result);
        node.replaceWith(result);
    }

    private Value alone(Builder build, Layer layer, Value input) {
        return build.choose(
                takesFastPath(build, layer, input),
                side -> fast(side, layer, input, Activation.NONE),
                side -> layer.plain(side, input));
    }

    private Value withResidual(Builder build, Layer layer, Node node, Node sum, Value addend) {
        Value input = node.input(0);
        String operator = sum.kind() + ".Tensor";
        boolean layerFirst = sum.input(0).equals(node.output());
        Function<Builder, Value> separately = side -> {
            Value result = alone(side, layer, input);
            return side.standingIn(sum).call(operator, layerFirst ? result : addend, layerFirst ? addend : result);
        };
        Value fuses = build.and(
                build.and(takesFastPath(build, layer, input), side -> isOrdinaryFloat(side, addend)),
                side -> layer.adds(side, input, addend));
        return build.choose(fuses, side -> layer.fastPlus(side, input, addend), separately);
    }

    private Value fast(Builder build, Layer layer, Value input, Activation activation) {
        if (!bfloat16) {
            return layer.fast(build, input, activation);
        }
        Value narrow = build.call("aten::to.dtype", input, ScalarTypes.code(DType.BFLOAT16));
        return build.call("aten::to.dtype", layer.fast(build, narrow, activation), ScalarTypes.code(DType.FLOAT32));
    }

    private Value takesFastPath(Builder build, Layer layer, Value input) {
        return unusualTensors
                ? build.and(isOrdinaryFloat(build, input), side -> layer.suits(side, input))
                : build.and(layer.suits(build, input), side -> isOrdinaryFloat(side, input));
    }

    private Value isOrdinaryFloat(Builder build, Value tensor) {
        Value ordinary = build.call("aten::eq.int", build.call("prim::dtype", tensor), ScalarTypes.code(DType.FLOAT32));
        if (unusualTensors) {
            ordinary = build.and(ordinary, side -> side.call("aten::eq.int", side.call("prim::layout", tensor), 0L));
            ordinary = build.and(ordinary, side -> side.call("aten::__not__", side.call("prim::is_nested", tensor)));
        }
        return ordinary;
    }
}
