package dev.tenon.text.internal.architecture;

import dev.tenon.text.internal.graph.Activation;
import dev.tenon.text.internal.graph.Attention;
import dev.tenon.text.internal.graph.HiddenStates;
import dev.tenon.text.internal.graph.Layers;
import dev.tenon.text.internal.graph.TokenBatch;
import dev.tenon.text.internal.json.Settings;
import dev.tenon.torch.graph.Symbol;
import org.jetbrains.annotations.Nullable;

/** RoBERTa, XLM-RoBERTa and CamemBERT: BERT with positions that start after the padding id, and another head. */
final class Roberta implements Architecture {
    private static final String BASE_NAME = "roberta";

    private final PostNormEncoder encoder;
    private final int padId;
    private final int positionCount;
    private final Dimensions dimensions;

    Roberta(Settings config) {
        encoder = PostNormEncoder.read(config);
        padId = config.getInt("pad_token_id", 1);
        positionCount = config.getSize("max_position_embeddings", 512);
        dimensions = new Dimensions(
                config.getSize("vocab_size", 50265),
                config.getSize("type_vocab_size", 2),
                encoder.width(),
                positionCount - padId - 1);
    }

    @Override
    public Dimensions dimensions() {
        return dimensions;
    }

    @Override
    public HiddenStates encode(Layers root, TokenBatch batch, @Nullable Symbol typeIds) {
        Layers base = PostNormEncoder.findBaseModel(root, BASE_NAME);
        Symbol embeddings =
                encoder.embed(base, batch, typeIds, dimensions, batch.computePositionsAfterPad(padId), positionCount);
        return encoder.encode(base, batch, PostNormEncoder.BERT_NAMES, embeddings, Attention.FULL);
    }

    @Override
    public Symbol classifyTexts(Layers root, TokenBatch batch, HiddenStates hidden, int labelCount) {
        Symbol pooled = poolFirstTokens(root, "classifier.dense", Activation.TANH, batch, hidden);
        return root.applyLinear("classifier.out_proj", pooled, encoder.width(), labelCount, true);
    }

    @Override
    public @Nullable Layers findPoolerParent(Layers root) {
        return PostNormEncoder.findPoolerParent(root, BASE_NAME);
    }
}
