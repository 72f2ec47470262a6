package dev.tenon.text.internal.graph;

import dev.tenon.text.internal.json.ModelFiles;
import dev.tenon.text.internal.json.Settings;
import dev.tenon.torch.graph.GraphBuilder;
import dev.tenon.torch.graph.Symbol;
import java.util.List;
import java.util.stream.Stream;

/** An elementwise function. */
public enum Activation {
    IDENTITY("linear", "Identity"),
    GELU("gelu", "gelu_python", "GELU"),
    GELU_TANH("gelu_new", "gelu_fast", "gelu_pytorch_tanh", "gelu_python_tanh", "gelu_accurate"),
    RELU("relu", "ReLU"),
    SILU("silu", "swish", "SiLU"),
    TANH("tanh", "Tanh"),
    SIGMOID("sigmoid", "Sigmoid");

    /** The names in {@code transformers}, and that of the class in {@code torch.nn}. */
    @SuppressWarnings("ImmutableEnumChecker") // an unmodifiable list
    private final List<String> names;

    Activation(String... names) {
        this.names = List.of(names);
    }

    /** Reads a name such as {@code gelu}, or a class such as {@code torch.nn.modules.activation.Tanh}. */
    public static Activation read(Settings settings, String key, Activation defaultValue) {
        if (!settings.has(key)) {
            return defaultValue;
        }
        String name = settings.getString(key).replaceFirst("^torch\\.nn\\.(\\w+\\.)*", "");
        return Stream.of(values())
                .filter(activation -> activation.names.contains(name))
                .findFirst()
                .orElseThrow(() -> settings.createUnsupportedError(key, ModelFiles.EXPORT_ADVICE));
    }

    public Symbol apply(GraphBuilder graph, Symbol input) {
        return switch (this) {
            case IDENTITY -> input;
            case GELU -> graph.call("aten::gelu", input);
            case GELU_TANH -> graph.call("aten::gelu", input, "tanh");
            case RELU -> graph.call("aten::relu", input);
            case SILU -> graph.call("aten::silu", input);
            case TANH -> graph.call("aten::tanh", input);
            case SIGMOID -> graph.call("aten::sigmoid", input);
        };
    }
}
