package dev.tenon.torch.internal.rewrite;

import static dev.tenon.torch.internal.rewrite.Rewritten.random;

import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Value;
import java.util.List;
import org.junit.jupiter.api.Test;

class ShareAttentionHeadsTest {
    private static final String ATTENTION = "aten::scaled_dot_product_attention";

    @Test
    void repeatedHeadsAreShared() {
        try (Rewritten graph = createAttention(2, false)) {
            graph.made("shared attention heads: 1")
                    .agreesOn(random(2, 6, 3, 8), random(2, 2, 5, 8), random(2, 2, 5, 8), random(3, 5))
                    // One token, with a mask for all heads and with one for each.
                    .agreesOn(random(2, 6, 1, 8), random(2, 2, 5, 8), random(2, 2, 5, 8), random(2, 1, 1, 5))
                    .agreesOn(random(2, 6, 1, 8), random(2, 2, 5, 8), random(2, 2, 5, 8), random(2, 6, 1, 5))
                    // One head, or one row of the batch, is broadcast.
                    .agreesOn(random(2, 6, 3, 8), random(2, 1, 5, 8), random(1, 2, 5, 8), random(2, 6, 3, 5))
                    // A query with one head is broadcast, which enable_gqa would refuse.
                    .agreesOn(random(2, 1, 3, 8), random(2, 2, 5, 8), random(2, 2, 5, 8), random(3, 5))
                    .failsAlikeOn(random(2, 4, 3, 8), random(2, 2, 5, 8), random(2, 2, 5, 8), random(3, 5));
        }
    }

    @Test
    void headsThatAreTiledAndNotInterleavedAreStillCopied() {
        try (Rewritten graph = createAttention(1, false)) {
            graph.agreesOn(random(2, 6, 3, 8), random(2, 3, 5, 8), random(2, 3, 5, 8), random(3, 5));
        }
    }

    @Test
    void aWriteBeforeAttentionKeepsTheCopy() {
        try (Rewritten graph = createAttention(2, true)) {
            graph.leftOut("shared attention heads")
                    .agreesOn(random(2, 6, 3, 8), random(2, 2, 5, 8), random(2, 2, 5, 8), random(3, 5));
        }
    }

    private static Rewritten createAttention(long newAxis, boolean overwritesKeys) {
        return new Rewritten(4, (builder, inputs) -> {
            Value keys = repeatHeads(builder, inputs.get(1), newAxis);
            Value values = repeatHeads(builder, builder.call("aten::sin", inputs.get(2)), newAxis);
            if (overwritesKeys) {
                builder.call("aten::zero_", inputs.get(1));
            }
            return builder.call(ATTENTION, inputs.get(0), keys, values, inputs.get(3));
        });
    }

    private static Value repeatHeads(Builder builder, Value heads, long newAxis) {
        Value expanded = builder.call(
                "aten::expand", builder.call("aten::unsqueeze", heads, newAxis), List.of(2L, 2L, 3L, 5L, 8L));
        return builder.call("aten::reshape", expanded, List.of(2L, 6L, 5L, 8L));
    }
}
