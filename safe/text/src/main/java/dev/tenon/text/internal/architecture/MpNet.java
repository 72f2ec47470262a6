package dev.tenon.text.internal.architecture;

import dev.tenon.Tensor;
import dev.tenon.text.internal.graph.Activation;
import dev.tenon.text.internal.graph.Attention;
import dev.tenon.text.internal.graph.HiddenStates;
import dev.tenon.text.internal.graph.Layers;
import dev.tenon.text.internal.graph.TokenBatch;
import dev.tenon.text.internal.json.Settings;
import dev.tenon.torch.graph.GraphBuilder;
import dev.tenon.torch.graph.Symbol;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jetbrains.annotations.Nullable;

/** MPNet: RoBERTa's positions, and a learned attention bias for each bucket of distances, which all layers share. */
final class MpNet implements Architecture {
    private static final String BASE_NAME = "mpnet";
    private static final PostNormEncoder.LayerNames NAMES = new PostNormEncoder.LayerNames(
            "encoder.layer",
            List.of("attention.attn.q", "attention.attn.k", "attention.attn.v"),
            "attention.attn.o",
            "attention.LayerNorm",
            "intermediate.dense",
            "output.dense",
            "output.LayerNorm");

    /** Python uses this padding id, whatever the configuration says. */
    private static final int PAD_ID = 1;
    /** The first distance of each of the 16 buckets for one direction: exact up to 8, then logarithmic up to 128. */
    private static final int[] BUCKET_STARTS = {0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 23, 32, 46, 64, 91};

    private final PostNormEncoder encoder;
    private final int bucketCount;
    private final int positionCount;
    private final Dimensions dimensions;

    MpNet(Settings config) {
        encoder = PostNormEncoder.read(config);
        bucketCount = config.getSize("relative_attention_num_buckets", 32);
        if (bucketCount < 2 * BUCKET_STARTS.length) {
            throw config.createInvalidError(
                    "relative_attention_num_buckets", "is " + bucketCount + ", but MPNet reads 32");
        }
        positionCount = config.getSize("max_position_embeddings", 512);
        dimensions =
                new Dimensions(config.getSize("vocab_size", 30527), 0, encoder.width(), positionCount - PAD_ID - 1);
    }

    @Override
    public Dimensions dimensions() {
        return dimensions;
    }

    @Override
    public HiddenStates encode(Layers root, TokenBatch batch, @Nullable Symbol typeIds) {
        GraphBuilder graph = root.graph();
        Layers base = PostNormEncoder.findBaseModel(root, BASE_NAME);
        Symbol embeddings =
                encoder.embed(base, batch, typeIds, dimensions, batch.computePositionsAfterPad(PAD_ID), positionCount);
        int limit = BUCKET_STARTS[BUCKET_STARTS.length - 1];
        long[] buckets = IntStream.rangeClosed(-limit, limit)
                .mapToLong(MpNet::findBucket)
                .toArray();
        Symbol biasByBucket = base.readMatrix("encoder.relative_attention_bias", bucketCount, encoder.headCount());
        Symbol biasByDistance =
                graph.call("aten::index_select", graph.call("aten::t", biasByBucket), 1, Tensor.wrap(buckets));
        return encoder.encode(
                base, batch, NAMES, embeddings, new Attention(false, Attention.UNLIMITED, biasByDistance));
    }

    /** Keys after the query have the second 16 buckets. */
    private static long findBucket(int distance) {
        int index = Arrays.binarySearch(BUCKET_STARTS, Math.abs(distance));
        return (index >= 0 ? index : -index - 2L) + (distance > 0 ? BUCKET_STARTS.length : 0);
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
