package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.AliasAnalysis;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.List;
import java.util.Objects;

/**
 * Lets attention read shared key and value heads in place. Grouped-query models repeat each head with {@code expand}
 * and {@code reshape}, which copies a decoder's whole cache for every token; {@code enable_gqa} computes the same
 * without the copy. Each call checks the shapes and strides, and repeats the heads as before if they don't match.
 */
final class ShareAttentionHeads implements TorchPass {
    private static final String ATTENTION = "aten::scaled_dot_product_attention";

    /** The expanded tensor is {@code [batch, heads, repeats, length, width]}. */
    private static final long REPEAT_AXIS = 2;

    @Override
    public String name() {
        return "shared attention heads";
    }

    @Override
    public int rewrite(FunctionGraph function) {
        List<Node> candidates = function.graph().nodes(ATTENTION).stream()
                .filter(ShareAttentionHeads::repeatsHeads)
                .toList();
        if (candidates.isEmpty()) {
            return 0;
        }
        AliasAnalysis aliases = new AliasAnalysis(function.graph());
        List<Node> proved = candidates.stream()
                .filter(attention -> isUnchangedUntil(attention, attention.input("key"), aliases)
                        && isUnchangedUntil(attention, attention.input("value"), aliases))
                .toList();
        proved.forEach(ShareAttentionHeads::share);
        return proved.size();
    }

    private static boolean repeatsHeads(Node attention) {
        Value key = attention.input("key");
        Value value = attention.input("value");
        if (!Boolean.FALSE.equals(attention.input("enable_gqa").literal())
                || key.equals(value)
                || !isRepeated(key, attention)
                || !isRepeated(value, attention)) {
            return false;
        }
        Node last = getLastReshape(attention);
        return attention.input("query").node().isBefore(last)
                && key.uses().stream().allMatch(use -> last.isBefore(use.node()))
                && value.uses().stream().allMatch(use -> last.isBefore(use.node()));
    }

    private static boolean isRepeated(Value heads, Node attention) {
        Node reshape = heads.node();
        return reshape.is("aten::reshape")
                && reshape.owner().equals(attention.owner())
                && reshape.input(0).node().is("aten::expand")
                && heads.uses().stream().allMatch(use -> ignoresHeadCount(use, attention));
    }

    /** The checks before attention read only the length. */
    private static boolean ignoresHeadCount(Value.Use use, Node attention) {
        Node user = use.node();
        if (user.equals(attention)) {
            return use.index() == 1 || use.index() == 2;
        }
        return user.is("prim::is_nested")
                || (user.is("aten::size")
                        && user.inputs().size() == 2
                        && Objects.equals(user.input(1).literal(), -2L));
    }

    private static boolean isUnchangedUntil(Node attention, Value heads, AliasAnalysis aliases) {
        return heads.node().inputs().stream()
                .noneMatch(input -> aliases.isWrittenBetween(input, heads.node(), attention));
    }

    private static Node getLastReshape(Node attention) {
        Node key = attention.input("key").node();
        Node value = attention.input("value").node();
        return key.isBefore(value) ? value : key;
    }

    private static void share(Node attention) {
        List<Node> reshapes =
                List.of(attention.input("key").node(), attention.input("value").node());
        Value query = attention.input("query");
        Builder builder = Builder.after(getLastReshape(attention));
        Value keyShape = builder.call("aten::size", reshapes.getFirst().input(0));
        Value shared = builder.and(
                isRepetition(builder, reshapes.getFirst(), query),
                next -> next.and(
                        next.call(
                                "aten::eq.int_list",
                                keyShape,
                                next.call("aten::size", reshapes.getLast().input(0))),
                        last -> isRepetition(last, reshapes.getLast(), query)));
        for (Node reshape : reshapes) {
            reshape.replaceWith(builder.choose(
                    shared,
                    then -> then.call("aten::select.int", reshape.input(0), REPEAT_AXIS, 0L),
                    otherwise -> otherwise.call("aten::reshape", reshape.input(0), reshape.input(1))));
        }
        attention.replaceInput(Objects.requireNonNull(attention.schema()).indexOf("enable_gqa"), shared);
        Value mask = attention.input("attn_mask");
        if (Boolean.FALSE.equals(attention.input("is_causal").literal())
                && (mask.isNone() || mask.kind() == TorchType.Kind.TENSOR)) {
            stackQueryHeads(attention, shared);
        }
    }

    /** For one token, the query heads that share a key head become the rows of one product, which reads that head once. */
    private static void stackQueryHeads(Node attention, Value shared) {
        Value query = attention.input("query");
        Value mask = attention.input("attn_mask");
        Builder before = Builder.before(attention);
        Value stacked = before.and(
                shared,
                builder -> builder.and(
                        builder.call("aten::eq.int", builder.call("aten::size.int", query, 2L), 1L),
                        next -> mask.isNone()
                                ? shared
                                : next.call(
                                        "aten::eq.int_list",
                                        next.call("aten::slice.t", next.call("aten::size", mask), -3L, -1L),
                                        List.of(1L, 1L))));
        attention.replaceInput(
                0,
                before.choose(
                        stacked,
                        then -> {
                            List<Value> sizes = then.unpack(then.call("aten::size", query), 4);
                            Value keyHeadCount = then.call("aten::size.int", attention.input("key"), 1L);
                            Value rowCount = then.call("aten::floordiv.int", sizes.get(1), keyHeadCount);
                            return then.call(
                                    "aten::reshape",
                                    query,
                                    List.of(sizes.get(0), keyHeadCount, rowCount, sizes.get(3)));
                        },
                        _ -> query));
        Value result = attention.output();
        List<Value.Use> uses = result.uses();
        Value unstacked = Builder.after(attention)
                .choose(
                        stacked,
                        then -> then.call("aten::unsqueeze", then.call("aten::flatten.using_ints", result, 1L, 2L), 2L),
                        _ -> result);
        uses.forEach(use -> use.node().replaceInput(use.index(), unstacked));
    }

    /** Whether the reshape merges the heads with a broadcast axis, into as many heads as the query has. */
    private static Value isRepetition(Builder outer, Node reshape, Value query) {
        Value expanded = reshape.input(0);
        Value ranksMatch = outer.and(
                outer.call("aten::eq.int", outer.call("aten::dim", expanded), 5L),
                next -> next.call("aten::eq.int", next.call("aten::dim", query), 4L));
        return outer.and(ranksMatch, builder -> {
            List<Value> sizes = builder.unpack(builder.call("aten::size", expanded), 5);
            Value headCount = builder.call("aten::mul.int", sizes.get(1), sizes.get(2));
            Value merged = builder.list(TorchType.INT, List.of(sizes.get(0), headCount, sizes.get(3), sizes.get(4)));
            return List.of(
                            builder.call("aten::eq.int_list", merged, reshape.input(1)),
                            builder.call("aten::eq.int", builder.call("aten::stride.int", expanded, REPEAT_AXIS), 0L),
                            builder.call("aten::eq.int", builder.call("aten::size.int", query, 1L), headCount),
                            builder.call("aten::gt.int", headCount, 0L))
                    .stream()
                    .reduce((first, second) -> builder.call("aten::__and__.bool", first, second))
                    .orElseThrow();
        });
    }
}
