package dev.tenon.torch;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.torch.internal.aten.Dimnames;
import dev.tenon.torch.internal.boxed.Argument;
import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import dev.tenon.torch.internal.boxed.TorchType;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jetbrains.annotations.Nullable;

/**
 * One argument of a schema, and the Java values that it takes. libtorch doesn't check a value's type, so only what
 * passes here may reach it.
 *
 * @param sort what the argument, or each item of its list, is
 */
record Formal(Argument argument, Sort sort, boolean isList, boolean itemsOptional) {
    /** Stands for a value that doesn't fit. */
    static final Object MISFIT = new Object();

    /** Schemas print a Dimname as {@code str}; these are the names that such arguments have. */
    private static final Set<String> DIMENSIONS = Set.of(
            "dim", "dims", "dim0", "dim1", "dim2", "start_dim", "end_dim", "out_dim", "outdim", "names", "order");

    /** In the order of libtorch's numbers for them. */
    private static final List<String> LAYOUTS =
            List.of("strided", "sparse_coo", "sparse_csr", "_mkldnn", "sparse_csc", "sparse_bsr", "sparse_bsc");

    private static final List<String> MEMORY_FORMATS =
            List.of("contiguous_format", "preserve_format", "channels_last", "channels_last_3d");

    enum Sort {
        TENSOR,
        SCALAR,
        INT,
        FLOAT,
        BOOL,
        TEXT,
        DIMENSION,
        DTYPE,
        LAYOUT,
        MEMORY_FORMAT,
        DEVICE,
        /** Has no Java form, as a generator or a storage. */
        FOREIGN
    }

    static Formal of(Argument argument) {
        TorchType type = argument.type().required();
        boolean isList = type.kind() == TorchType.Kind.LIST;
        TorchType item = isList ? type.element() : type;
        Sort sort = switch (item.required().kind()) {
            case TENSOR -> Sort.TENSOR;
            case NUMBER -> Sort.SCALAR;
            case FLOAT -> Sort.FLOAT;
            case BOOL -> Sort.BOOL;
            case DEVICE -> Sort.DEVICE;
            case STRING -> DIMENSIONS.contains(argument.name()) ? Sort.DIMENSION : Sort.TEXT;
            case INT ->
                switch (argument.realType().replace("?", "")) {
                    case "ScalarType" -> Sort.DTYPE;
                    case "Layout" -> Sort.LAYOUT;
                    case "MemoryFormat" -> Sort.MEMORY_FORMAT;
                    default -> Sort.INT;
                };
            default -> Sort.FOREIGN;
        };
        return new Formal(argument, sort, isList, item.kind() == TorchType.Kind.OPTIONAL);
    }

    boolean isOptional() {
        return argument.type().kind() == TorchType.Kind.OPTIONAL;
    }

    /** The boxed form of a value, or {@link #MISFIT}. */
    @Nullable
    Object box(@Nullable Object value) {
        if (value == null) {
            return isOptional() ? null : MISFIT;
        }
        if (!isList) {
            return boxItem(value);
        }
        List<?> items = itemsOf(value);
        if (items == null) {
            // One number stands for all of an int[2], and one name for a list of one.
            int copies = sort == Sort.DIMENSION ? 1 : argument.size();
            if (copies < 1) {
                return MISFIT;
            }
            items = Collections.nCopies(copies, value);
        }
        // Kernels read as many items as their schema declares, without counting them.
        if (argument.size() > 1 && items.size() != argument.size() && !(items.isEmpty() && hasEmptyDefault())) {
            return items.size() == 1 ? box(Collections.nCopies(argument.size(), items.get(0))) : MISFIT;
        }
        List<@Nullable Object> boxed = new ArrayList<>(items.size());
        for (Object item : items) {
            Object one = item != null
                    ? boxItem(item)
                    : sort == Sort.DIMENSION ? Dimnames.boxed(null) : itemsOptional ? null : MISFIT;
            if (isMisfit(one)) {
                return MISFIT;
            }
            boxed.add(one);
        }
        return boxed;
    }

    @SuppressWarnings("ReferenceEquality") // a marker
    static boolean isMisfit(@Nullable Object boxed) {
        return boxed == MISFIT;
    }

    /** The items of a list or array; null for anything else. */
    static @Nullable List<?> itemsOf(Object value) {
        if (value instanceof List<?> list) {
            return list;
        }
        return value.getClass().isArray()
                ? IntStream.range(0, Array.getLength(value))
                        .mapToObj(i -> Array.get(value, i))
                        .toList()
                : null;
    }

    private boolean hasEmptyDefault() {
        return argument.defaultValue() instanceof Boxed.ListOf list
                && list.items().isEmpty();
    }

    private Object boxItem(Object value) {
        return switch (sort) {
            case TENSOR -> tensor(value);
            case SCALAR -> scalar(value);
            case INT -> isWhole(value) ? (Object) ((Number) value).longValue() : MISFIT;
            case FLOAT -> isWhole(value) || isReal(value) ? (Object) ((Number) value).doubleValue() : MISFIT;
            case BOOL -> value instanceof Boolean ? value : MISFIT;
            case TEXT -> value instanceof String ? value : MISFIT;
            case DIMENSION -> value instanceof String name ? Dimnames.boxed(name) : MISFIT;
            case DTYPE -> value instanceof DType dtype ? (Object) ScalarTypes.code(dtype) : MISFIT;
            case LAYOUT -> codeIn(LAYOUTS, value);
            case MEMORY_FORMAT -> codeIn(MEMORY_FORMATS, value);
            case DEVICE -> value.equals("cpu") ? Boxed.Device.CPU : MISFIT;
            case FOREIGN -> MISFIT;
        };
    }

    private static Object tensor(Object value) {
        if (value instanceof NamedTensor named) {
            for (String name : named.names()) {
                if (name != null) {
                    return new Boxed.Named(named.tensor(), named.names());
                }
            }
            return named.tensor();
        }
        return value instanceof Tensor tensor && tensor.dtype() != DType.STRING ? tensor : MISFIT;
    }

    /** Java has no complex numbers, so a complex tensor of rank 0 stands for one. */
    private static Object scalar(Object value) {
        if (value instanceof Tensor tensor && tensor.dtype().isComplex() && tensor.rank() == 0) {
            double[] parts = tensor.toDoubleArray();
            return new Boxed.Complex(parts[0], parts[1]);
        }
        if (isReal(value)) {
            return ((Number) value).doubleValue();
        }
        return isWhole(value) ? (Object) ((Number) value).longValue() : value instanceof Boolean ? value : MISFIT;
    }

    private static Object codeIn(List<String> spellings, Object value) {
        int code = value instanceof String ? spellings.indexOf(value) : -1;
        return code < 0 ? MISFIT : (Object) (long) code;
    }

    static boolean isWhole(Object value) {
        return value instanceof Integer || value instanceof Long || value instanceof Short || value instanceof Byte;
    }

    static boolean isReal(Object value) {
        return value instanceof Double || value instanceof Float;
    }
}
