package dev.tenon.torch.internal.lowering;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.executor.expression.Operation;
import dev.tenon.executor.graph.Einsum;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.Operator.Masking;
import dev.tenon.executor.graph.Products;
import dev.tenon.executor.graph.Shapes;
import dev.tenon.executor.graph.Value;
import java.util.Arrays;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** Matrix products and attention. */
final class ProductRules {
    /** A causal mask is stored in the plan, and copied by each call. */
    private static final int MAX_CAUSAL_MASK_ELEMENTS = 1 << 22;

    private ProductRules() {}

    static void addTo(Rules rules) {
        rules.add(
                "linear",
                call -> applyLinear(call.graph(), call.self(), call.getValue("weight"), call.findValue("bias")));
        rules.add("matmul", call -> Products.multiply(call.graph(), call.self(), call.getValue("other")));
        rules.add("mm", call -> multiply(call, call.self(), call.getValue("mat2"), 2));
        rules.add("bmm", call -> multiply(call, call.self(), call.getValue("mat2"), 3));
        rules.add("addmm", call -> addProduct(call, multiply(call, call.getValue("mat1"), call.getValue("mat2"), 2)));
        rules.add(
                "baddbmm",
                call -> addProduct(call, multiply(call, call.getValue("batch1"), call.getValue("batch2"), 3)));
        rules.add("einsum", call -> {
            List<TracedTensor> operands = call.getTensors("tensors");
            require(operands.size() == 2, "an einsum of two operands");
            GraphBuilder graph = call.graph();
            return Einsum.contract(
                    graph,
                    call.get("equation", String.class),
                    operands.get(0).toValue(graph),
                    operands.get(1).toValue(graph));
        });
        rules.add("scaled_dot_product_attention", ProductRules::attend);
    }

    static Value applyLinear(GraphBuilder graph, Value input, Value weight, @Nullable Value bias) {
        require(weight.rank() == 2, "a weight of rank 2");
        Value product = Products.multiply(graph, input, graph.permute(weight, 1, 0));
        return bias == null ? product : addBias(graph, product, bias);
    }

    private static Value addBias(GraphBuilder graph, Value product, Value bias) {
        Value sum = graph.map(Operation.ADD, product, bias);
        require(Arrays.equals(sum.shape(), product.shape()), "a bias that broadcasts to the product");
        return sum;
    }

    private static Value multiply(Call call, Value left, Value right, int rank) {
        require(
                left.rank() == rank && right.rank() == rank && (rank == 2 || left.size(0) == right.size(0)),
                "matrices of the operator's rank");
        return Products.multiply(call.graph(), left, right);
    }

    /** With a beta of 0, libtorch ignores even a NaN in the first argument. */
    private static Value addProduct(Call call, Value product) {
        GraphBuilder graph = call.graph();
        double alpha = call.getDouble("alpha");
        double beta = call.getDouble("beta");
        require(alpha != 0 && beta != 0, "factors other than 0");
        return addBias(
                graph,
                alpha == 1 ? product : graph.map(Operation.MULTIPLY, product, Value.of(alpha)),
                beta == 1 ? call.self() : graph.map(Operation.MULTIPLY, call.self(), Value.of(beta)));
    }

    private static Value attend(Call call) {
        GraphBuilder graph = call.graph();
        Value queries = call.self();
        Value keys = call.getValue("key");
        Value values = call.getValue("value");
        Value mask = call.findValue("attn_mask");
        require(call.getDouble("dropout_p") == 0, "attention without dropout");
        if (call.isTrue("is_causal")) {
            require(mask == null, "one mask");
            mask = createCausalMask(graph, queries.size(-2), keys.size(-2));
        } else if (mask != null && mask.dtype() == DType.BOOL) {
            mask = graph.toAttentionMask(mask);
        }
        if (call.isTrue("enable_gqa")) {
            keys = repeatHeads(graph, keys, queries.size(-3));
            values = repeatHeads(graph, values, queries.size(-3));
        }
        float scale = (float) call.getDouble("scale", 1 / Math.sqrt(queries.size(-1)));
        return Products.attend(graph, queries, keys, values, mask, scale, new Masking.Additive(true));
    }

    private static Value createCausalMask(GraphBuilder graph, int queryCount, int keyCount) {
        require(Shapes.countElements(queryCount, keyCount) <= MAX_CAUSAL_MASK_ELEMENTS, "a shorter causal sequence");
        float[] mask = new float[queryCount * keyCount];
        for (int query = 0; query < Math.min(queryCount, keyCount); query++) {
            Arrays.fill(mask, query * keyCount + query + 1, (query + 1) * keyCount, Float.NEGATIVE_INFINITY);
        }
        return graph.addLiteral(Tensor.of(mask, queryCount, keyCount));
    }

    private static Value repeatHeads(GraphBuilder graph, Value heads, int headCount) {
        require(headCount % heads.size(-3) == 0, "a whole number of query heads for each key head");
        int axis = heads.rank() - 3;
        int[] shape = heads.shape();
        Value grouped = graph.reshape(heads, Shapes.splice(shape, axis + 1, 0, 1));
        return graph.reshape(
                graph.expand(grouped, Shapes.splice(shape, axis + 1, 0, headCount / shape[axis])),
                Shapes.withSize(shape, axis, headCount));
    }
}
