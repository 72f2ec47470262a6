package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jetbrains.annotations.Nullable;

/**
 * A function of each value of a tensor, with constant settings.
 *
 * @param name such as {@code relu}, whether or not it works in place
 */
record Activation(String name, List<Object> settings) {
    /** These keep the dtype of whatever they accept. Tanh and sigmoid make floats of integers. */
    private static final Set<String> SAME_DTYPE = Set.of(
            "relu", "relu6", "gelu", "silu", "hardswish", "hardsigmoid", "hardtanh", "leaky_relu", "elu", "mish");

    /**
     * oneDNN's names for those that it computes as libtorch does. Its ReLU and its clamps are left out: they turn NaN
     * into a number, which would hide a broken input.
     */
    private static final Map<String, String> FUSED = Map.of(
            "gelu", "gelu",
            "silu", "swish",
            "tanh", "tanh",
            "sigmoid", "sigmoid",
            "hardswish", "hardswish",
            "leaky_relu", "leaky_relu");

    static final Activation NONE = new Activation("none", List.of());

    static @Nullable Activation of(Node node) {
        String name = node.kind().startsWith("aten::") ? node.kind().substring("aten::".length()) : "";
        name = name.endsWith("_") ? name.substring(0, name.length() - 1) : name;
        if (!SAME_DTYPE.contains(name) && !FUSED.containsKey(name)) {
            return null;
        }
        List<Object> settings =
                node.inputs().stream().skip(1).map(Value::literal).toList();
        return settings.contains(Boxed.Opaque.VALUE) ? null : new Activation(name, settings);
    }

    boolean keepsDtype() {
        return SAME_DTYPE.contains(name);
    }

    boolean fuses() {
        boolean isRelu = name.equals("leaky_relu") && ((Number) settings.get(0)).floatValue() == 0;
        return FUSED.containsKey(name) && !isRelu;
    }

    /** The last three arguments of oneDNN's operators: the name, the numbers and the variant. */
    List<Object> postOp() {
        boolean variant = name.equals("gelu");
        return List.of(FUSED.getOrDefault(name, name), variant ? List.of() : settings, variant ? settings.get(0) : "");
    }

    Value call(Builder build, Value input, boolean inPlace) {
        List<Object> arguments = new ArrayList<>(List.of(input));
        arguments.addAll(settings);
        return build.node(Operator.named("aten::" + name + (inPlace ? "_" : "")), arguments)
                .output();
    }
}
