package dev.tenon.text.internal.graph;

import dev.tenon.Tensor;
import dev.tenon.text.internal.json.ModelFiles;
import dev.tenon.text.internal.json.Settings;
import dev.tenon.torch.graph.GraphBuilder;
import dev.tenon.torch.graph.Symbol;
import java.util.List;

/** Rotates each pair of a head's halves by an angle that is proportional to the token's position. */
public final class RotaryEmbedding {
    private final GraphBuilder graph;
    private final int halfSize;
    /** [tokens, 1, headSize]. */
    private final Symbol cosines;
    /** [tokens, 1, headSize], negated in the first half. */
    private final Symbol signedSines;

    public RotaryEmbedding(TokenBatch batch, int headSize, double theta) {
        graph = batch.graph();
        halfSize = headSize / 2;
        float[] frequencies = new float[2 * halfSize];
        for (int i = 0; i < halfSize; i++) {
            // Rounded to float32 at the steps where Python rounds: an error here is multiplied by the position.
            frequencies[halfSize + i] = 1 / (float) Math.pow((float) theta, 2f * i / headSize);
            frequencies[i] = -frequencies[halfSize + i];
        }
        Symbol positions = graph.call("aten::unsqueeze", graph.call("aten::unsqueeze", batch.positions(), -1), -1);
        Symbol angles = graph.call("aten::mul.Tensor", positions, Tensor.wrap(frequencies));
        cosines = graph.call("aten::cos", angles);
        signedSines = graph.call("aten::sin", angles);
    }

    /**
     * Reads the base of the frequencies, and refuses every other kind of rotary embedding.
     *
     * @param parameters {@code rope_parameters}, as transformers 5 saves it
     * @param defaultTheta the value that transformers 4 saves in {@code config}
     */
    public static double readTheta(Settings config, Settings parameters, double defaultTheta) {
        for (Settings settings : List.of(parameters, config.getSection("rope_scaling"))) {
            for (String key : List.of("rope_type", "type")) {
                if (!settings.getString(key, "default").equals("default")) {
                    throw settings.createUnsupportedError(key, ModelFiles.EXPORT_ADVICE);
                }
            }
        }
        for (Settings settings : List.of(parameters, config)) {
            if (settings.getDouble("partial_rotary_factor", 1) != 1) {
                throw settings.createUnsupportedError("partial_rotary_factor", ModelFiles.EXPORT_ADVICE);
            }
        }
        return parameters.getDouble("rope_theta", defaultTheta);
    }

    /** Takes and returns rows of [heads, headSize]. */
    public Symbol apply(Symbol heads) {
        Symbol swapped = graph.call("aten::roll", heads, List.of(halfSize), List.of(-1));
        return graph.call(
                "aten::add.Tensor",
                graph.call("aten::mul.Tensor", heads, cosines),
                graph.call("aten::mul.Tensor", swapped, signedSines));
    }
}
