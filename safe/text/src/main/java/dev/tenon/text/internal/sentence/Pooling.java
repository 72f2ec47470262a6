package dev.tenon.text.internal.sentence;

import dev.tenon.text.internal.graph.HiddenStates;
import dev.tenon.text.internal.graph.TokenBatch;
import dev.tenon.text.internal.json.ModelFiles;
import dev.tenon.text.internal.json.Settings;
import dev.tenon.torch.graph.GraphBuilder;
import dev.tenon.torch.graph.Symbol;
import java.util.List;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/**
 * Reduces the tokens of each text to one vector, which is the concatenation of each mode's result.
 *
 * @param includesPrompt whether the tokens of a prompt count
 * @param skipsPromptForCls whether the first token after an excluded prompt stands in for the CLS token, as it does in
 *     the versions that save {@code embedding_dimension}
 */
record Pooling(List<Mode> modes, boolean includesPrompt, boolean skipsPromptForCls) {
    static final Pooling DEFAULT = new Pooling(List.of(Mode.MEAN), true, false);

    /** In the order in which the flags of older files are concatenated. */
    enum Mode {
        CLS("cls", "pooling_mode_cls_token"),
        MAX("max", "pooling_mode_max_tokens"),
        MEAN("mean", "pooling_mode_mean_tokens"),
        MEAN_SQRT_LENGTH("mean_sqrt_len_tokens", "pooling_mode_mean_sqrt_len_tokens"),
        WEIGHTED_MEAN("weightedmean", "pooling_mode_weightedmean_tokens"),
        LAST_TOKEN("lasttoken", "pooling_mode_lasttoken");

        private final String label;
        private final String flagKey;

        Mode(String label, String flagKey) {
            this.label = label;
            this.flagKey = flagKey;
        }
    }

    static Pooling read(Settings settings) {
        List<Mode> modes;
        if (settings.has("pooling_mode")) {
            List<String> labels = settings.json().get("pooling_mode").isJsonArray()
                    ? settings.getStrings("pooling_mode")
                    : List.of(settings.getString("pooling_mode"));
            modes = labels.stream().map(label -> findMode(label, settings)).toList();
        } else {
            modes = Stream.of(Mode.values())
                    .filter(mode -> settings.getBoolean(mode.flagKey, mode == Mode.MEAN))
                    .toList();
        }
        if (modes.isEmpty()) {
            throw settings.createInvalidError("pooling_mode", "is missing, and no other key selects a mode");
        }
        return new Pooling(modes, settings.getBoolean("include_prompt", true), settings.has("embedding_dimension"));
    }

    private static Mode findMode(String label, Settings settings) {
        return Stream.of(Mode.values())
                .filter(mode -> mode.label.equalsIgnoreCase(label))
                .findFirst()
                .orElseThrow(() -> settings.createUnsupportedError("pooling_mode", ModelFiles.EXPORT_ADVICE));
    }

    /** @param promptLengths for each text, or for all, the number of leading tokens to leave out; null for none */
    Symbol apply(TokenBatch batch, HiddenStates hidden, @Nullable Symbol promptLengths) {
        GraphBuilder graph = batch.graph();
        Symbol isIncluded = promptLengths == null
                ? batch.mask()
                : graph.call("aten::gt.Tensor", batch.getOrdinals(), graph.call("aten::unsqueeze", promptLengths, 1));
        if (modes.size() > 1) {
            // Otherwise each mode that selects tokens would compute the last layer again.
            hidden.getAllRows();
        }
        List<Symbol> parts = modes.stream()
                .map(mode -> applyMode(mode, batch, hidden, isIncluded))
                .toList();
        return parts.size() == 1 ? parts.getFirst() : graph.call("aten::cat", parts, 1);
    }

    private Symbol applyMode(Mode mode, TokenBatch batch, HiddenStates hidden, Symbol isIncluded) {
        GraphBuilder graph = batch.graph();
        return switch (mode) {
            case CLS ->
                batch.selectRows(
                        hidden,
                        skipsPromptForCls && !includesPrompt
                                ? findFirstIncluded(batch, isIncluded)
                                : batch.findFirstTokens());
            case LAST_TOKEN -> {
                Symbol rows = batch.selectRows(hidden, batch.findLastTokens(isIncluded));
                yield includesPrompt
                        ? rows
                        : graph.call("aten::mul.Tensor", rows, graph.call("aten::any.dim", isIncluded, 1, true));
            }
            case MAX -> batch.findMaximum(hidden.getAllRows(), isIncluded);
            case MEAN, MEAN_SQRT_LENGTH ->
                batch.averageRows(hidden.getAllRows(), isIncluded, mode == Mode.MEAN_SQRT_LENGTH);
            case WEIGHTED_MEAN ->
                batch.averageRows(
                        hidden.getAllRows(), graph.call("aten::mul.Tensor", batch.getOrdinals(), isIncluded), false);
        };
    }

    /** A bool grid of each text's first token after the prompt, or else of its first token. */
    private static Symbol findFirstIncluded(TokenBatch batch, Symbol isIncluded) {
        GraphBuilder graph = batch.graph();
        return batch.findLastTokens(graph.call(
                "aten::logical_and",
                isIncluded,
                graph.call("aten::eq.Scalar", graph.call("aten::cumsum", isIncluded, 1), 1)));
    }
}
