package dev.tenon.torch.internal.guard;

import dev.tenon.DType;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Checks the tensors whose values a kernel turns into addresses: indices, offsets, lengths and pivots. */
final class IndexGuards {
    private static final long MAX_POOLING_MODE = 2;

    static final Map<String, Consumer<GuardBuilder>> BY_OPERATOR = new HashMap<>();

    static {
        register(
                IndexGuards::checkEmbeddingBag,
                "aten::embedding_bag",
                "aten::_embedding_bag",
                "aten::_embedding_bag_forward_only");
        register(
                IndexGuards::checkQuantizedEmbeddingBag,
                "quantized::embedding_bag_byte",
                "quantized::embedding_bag_4bit",
                "quantized::embedding_bag_byte_rowwise_offsets",
                "quantized::embedding_bag_4bit_rowwise_offsets",
                "quantized::embedding_bag_2bit_rowwise_offsets");
        register(IndexGuards::validateSparseCoo, "aten::sparse_coo_tensor", "aten::_sparse_coo_tensor_unsafe");
        register(IndexGuards::validateSparseCoo, "aten::_sparse_coo_tensor_with_dims_and_tensors");
        for (String layout : List.of("csr", "csc", "bsr", "bsc", "compressed")) {
            register(
                    IndexGuards::validateSparseCompressed,
                    "aten::sparse_" + layout + "_tensor",
                    "aten::_sparse_" + layout + "_tensor_unsafe");
        }
        register(IndexGuards::checkSegments, "aten::segment_reduce");
        register(IndexGuards::checkCtcTargets, "aten::ctc_loss", "aten::_ctc_loss");
        register(IndexGuards::checkSequenceLengths, "aten::_pack_padded_sequence");
        register(IndexGuards::checkPoolingSamples, "aten::fractional_max_pool2d", "aten::fractional_max_pool3d");
        register(IndexGuards::checkLdlPivots, "aten::linalg_ldl_solve");
    }

    private IndexGuards() {}

    private static void register(Consumer<GuardBuilder> check, String... operators) {
        for (String operator : operators) {
            BY_OPERATOR.put(operator, check);
        }
    }

    private static void checkEmbeddingBag(GuardBuilder guard) {
        Value indices = guard.input("indices");
        Value offsets = guard.input("offsets");
        Value bagCount = checkBagOffsets(guard, offsets);
        Value fits = guard.and(
                guard.isEqual(guard.getRank(indices), 1L),
                guard.or(guard.call("aten::gt.int", bagCount, 0L), guard.isEqual(guard.countElements(indices), 0L)));
        guard.require(
                guard.or(guard.call("aten::ne.int", guard.input("mode"), MAX_POOLING_MODE), fits),
                "an embedding bag needs indices of rank 1 and a bag for them, but got {} and the offsets {}",
                guard.getShape(indices),
                guard.getShape(offsets));
    }

    private static void checkQuantizedEmbeddingBag(GuardBuilder outer) {
        outer.whenPresent("offsets", IndexGuards::checkBagOffsets);
        outer.whenPresent("per_sample_weights", (guard, weights) -> {
            Value indexCount = guard.countElements(guard.input("indices"));
            guard.require(
                    guard.isEqual(guard.countElements(weights), indexCount),
                    "an embedding bag needs one weight for each of its {} indices, but got {}",
                    indexCount,
                    guard.getShape(weights));
        });
    }

    /** Returns the number of bags. */
    private static Value checkBagOffsets(GuardBuilder guard, Value offsets) {
        Value last = guard.call("aten::Int.bool", guard.input("include_last_offset"));
        Value bagCount = guard.call("aten::sub.int", guard.countElements(offsets), last);
        guard.require(
                guard.and(guard.isEqual(guard.getRank(offsets), 1L), guard.call("aten::ge.int", bagCount, 0L)),
                "an embedding bag needs offsets of rank 1, and one at least with include_last_offset, but got {}",
                guard.getShape(offsets));
        Value indexCount = guard.countElements(guard.input("indices"));
        guard.require(
                isAscendingUpTo(guard, offsets, indexCount),
                "an embedding bag's offsets must not decrease, and must be from 0 to the number of indices, {}",
                indexCount);
        return bagCount;
    }

    private static Value isAscendingUpTo(GuardBuilder guard, Value offsets, Value max) {
        Value runningMax = guard.call("aten::cummax", guard.call("aten::clamp", offsets, 0L, max), -1L);
        return guard.call("aten::equal", runningMax, offsets);
    }

    /** The constructors read no index, so libtorch's validator runs after them, when the size is known. */
    private static void validateSparseCoo(GuardBuilder guard) {
        if (guard.has("values")) {
            Builder after = Builder.after(guard.node());
            Value tensor = guard.node().output();
            List<Value> arguments = List.of(
                    after.call("aten::_indices", tensor),
                    after.call("aten::_values", tensor),
                    after.call("aten::size", tensor),
                    after.call("aten::is_coalesced", tensor));
            after.node(Operator.named("aten::_validate_sparse_coo_tensor_args"), arguments);
        }
    }

    private static void validateSparseCompressed(GuardBuilder guard) {
        Node node = guard.node();
        Builder after = Builder.after(node);
        List<Value> arguments = List.of(
                node.input(0),
                node.input(1),
                node.input(2),
                after.call("aten::size", node.output()),
                after.call("prim::layout", node.output()));
        after.node(Operator.named("aten::_validate_sparse_compressed_tensor_args"), arguments);
    }

    private static void checkSegments(GuardBuilder outer) {
        Value length = outer.call("aten::size.int", outer.input("data"), outer.input("axis"));
        outer.whenPresent(
                "offsets",
                (guard, offsets) -> guard.require(
                        guard.and(
                                guard.call("aten::gt.int", guard.countElements(offsets), 0L),
                                isAscendingUpTo(guard, offsets, length)),
                        "each segment's offset must be from 0 to {}, and no less than the one before it",
                        length));
        // With unsafe=True libtorch skips its own check. That check also lets a sum overflow.
        outer.whenPresent("lengths", (guard, lengths) -> {
            Value totals = guard.call("aten::sum.dim_IntList", lengths, List.of(-1L));
            guard.require(
                    guard.and(guard.isWithin(lengths, 0L, length), guard.isWithin(totals, 0L, length)),
                    "the segments' lengths must not be negative, and must add up to at most {}",
                    length);
        });
    }

    /** A padded target may hold anything past its length. */
    private static void checkCtcTargets(GuardBuilder guard) {
        Value targets = guard.input("targets");
        Value classCount = guard.getSize(guard.input("log_probs"), -1);
        Value valid = guard.call(
                "aten::logical_and",
                guard.call("aten::ge.Scalar", targets, 0L),
                guard.call("aten::lt.Scalar", targets, classCount));
        Value acceptable = guard.builder()
                .choose(
                        guard.isEqual(guard.getRank(targets), 2L),
                        padded -> {
                            Value lengths = guard.input("target_lengths");
                            long int64 = ScalarTypes.code(DType.INT64);
                            Value tensor = lengths.kind() == TorchType.Kind.TENSOR
                                    ? lengths
                                    : padded.call("aten::tensor", lengths, int64);
                            Value positions = padded.call("aten::arange", padded.call("aten::size.int", targets, 1L));
                            Value padding = padded.call(
                                    "aten::ge.Tensor",
                                    positions,
                                    padded.call(
                                            "aten::unsqueeze", padded.call("aten::flatten.using_ints", tensor), 1L));
                            return padded.call("aten::logical_or", valid, padding);
                        },
                        _ -> valid);
        guard.require(guard.isAll(acceptable), "each target of ctc_loss must be one of the {} classes", classCount);
    }

    private static void checkSequenceLengths(GuardBuilder guard) {
        Value lengths = guard.call("aten::flatten.using_ints", guard.input("lengths"));
        Value timeAxis = guard.call("aten::Int.bool", guard.input("batch_first"));
        Value stepCount = guard.call("aten::size.int", guard.input("input"), timeAxis);
        guard.require(
                isAscendingUpTo(guard, guard.call("aten::flip", lengths, List.of(0L)), stepCount),
                "the lengths of packed sequences must be in decreasing order, and from 1 to {}",
                stepCount);
    }

    private static void checkPoolingSamples(GuardBuilder guard) {
        guard.require(
                guard.isWithin(guard.input("random_samples"), 0L, 1L),
                "the samples of fractional max pooling must be from 0 to 1");
    }

    /** Rows count from 1, and a negative pivot comes twice, for a block of two rows. */
    private static void checkLdlPivots(GuardBuilder guard) {
        Value pivots = guard.input("pivots");
        Value rowCount = guard.getSize(guard.input("LD"), -1);
        Value negative = guard.call("aten::lt.Scalar", pivots, 0L);
        Value unpaired = guard.call("aten::remainder.Scalar", guard.call("aten::cumsum", negative, -1L), 2L);
        Value lastUnpaired = guard.call("aten::slice.Tensor", unpaired, -1L, -1L);
        Value paired = guard.and(
                guard.isWithin(lastUnpaired, 0L, 0L), guard.isAll(guard.call("aten::le.Tensor", unpaired, negative)));
        guard.require(
                guard.and(guard.isWithin(guard.call("aten::abs", pivots), 1L, rowCount), paired),
                "linalg_ldl_solve needs the pivots that linalg_ldl_factor gave");
    }
}
