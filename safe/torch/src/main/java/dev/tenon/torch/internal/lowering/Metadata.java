package dev.tenon.torch.internal.lowering;

import dev.tenon.executor.graph.Shapes;
import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jetbrains.annotations.Nullable;

/** The operators that read a tensor's shape or dtype, and not its values. */
final class Metadata {
    private static final Set<String> QUERIES = Set.of(
            "aten::size",
            "aten::sym_size",
            "aten::dim",
            "aten::numel",
            "aten::sym_numel",
            "aten::len",
            "aten::is_floating_point",
            "aten::is_complex",
            "prim::shape",
            "prim::dtype",
            "prim::device",
            "prim::layout",
            "prim::is_cpu",
            "prim::is_nested",
            "prim::is_cuda",
            "prim::is_sparse",
            "prim::is_quantized",
            "prim::is_mkldnn",
            "prim::is_meta");

    private static final Set<String> FACTORIES = Set.of(
            "aten::zeros_like",
            "aten::ones_like",
            "aten::full_like",
            "aten::new_zeros",
            "aten::new_ones",
            "aten::new_full");

    private Metadata() {}

    static boolean isQuery(String kind) {
        return QUERIES.contains(kind);
    }

    /** Whether the operator creates a tensor whose values don't depend on those of its first argument. */
    static boolean isFactory(String kind) {
        return FACTORIES.contains(kind);
    }

    /** Answers a query about a strided CPU tensor. {@code axis} is its second argument, if it has one. */
    static Object answer(String kind, TracedTensor tensor, @Nullable Object axis) {
        int[] shape = tensor.shape();
        return switch (kind) {
            case "aten::size", "aten::sym_size", "prim::shape" ->
                axis instanceof Long index
                        ? (Object) (long) shape[Shapes.normalizeAxis(index, shape.length)]
                        : toList(shape);
            case "aten::len" -> (long) shape[Shapes.normalizeAxis(0, shape.length)];
            case "aten::dim" -> (long) shape.length;
            case "aten::numel", "aten::sym_numel" ->
                Arrays.stream(shape).asLongStream().reduce(1, Math::multiplyExact);
            case "aten::is_floating_point" -> tensor.dtype().isFloatingPoint();
            case "aten::is_complex" -> tensor.dtype().isComplex();
            case "prim::dtype" -> ScalarTypes.code(tensor.dtype());
            case "prim::device" -> Boxed.Device.CPU;
            case "prim::layout" -> 0L;
            default -> kind.equals("prim::is_cpu");
        };
    }

    private static List<Object> toList(int[] shape) {
        List<Object> sizes = new ArrayList<>();
        for (int size : shape) {
            sizes.add((long) size);
        }
        return sizes;
    }
}
