package dev.tenon.spark;

import dev.tenon.DType;
import dev.tenon.TensorSpec;
import java.io.Serializable;
import java.util.List;

/**
 * An input or output whose dtype and rank are known.
 *
 * @param shape with -1 for a dimension that varies
 */
record Port(String name, DType dtype, List<Long> shape, boolean optional) implements Serializable {
    /** Whether the first axis has this length, where -1 is any. */
    boolean hasRows(long rows) {
        return !shape.isEmpty() && shape.get(0) == rows;
    }

    String describe() {
        return new TensorSpec(name, dtype, shape).describe();
    }
}
